// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "format/dat/needs.h"
#include "schema/usage.h"

#define GOLDEN_RATIO_64 0x61c8864680b583ebull
#define MEMBER "REC->"
#define WORD_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/*
 * trace-cmd looks up the addresses in a host's KVM events in the guest's file. For
 * events of an earlier boot, it shifts each address before the lookup.
 */
static bool has_unseen_lookups(const struct trace *trace)
{
	struct kept_option option = {};

	while (kept_options_next(&trace->texts[TEXT_DAT_OPTIONS], &option))
		if (option.id == DAT_OPTION_TIME_SHIFT ||
		    option.id == DAT_OPTION_LAST_BOOT_INFO)
			return true;
	return false;
}

static void widen_range(const struct address_table *table, u64 *lowest,
			u64 *highest)
{
	if (!table->lines.count)
		return;
	*lowest = min_u64(*lowest, table->lines.items[0].address);
	*highest = max_u64(*highest,
			   table->lines.items[table->lines.count - 1].address);
}

/* @trace must outlive the result. */
struct dat_needs *dat_needs_open(const struct trace *trace)
{
	struct dat_needs *needs = xzalloc(sizeof(*needs));
	u64 highest = 0;

	needs->trace = trace;
	address_table_init(&needs->symbols, &trace->texts[TEXT_KALLSYMS], true);
	address_table_init(&needs->strings, &trace->texts[TEXT_PRINTK_FORMATS],
			   false);
	if (has_unseen_lookups(trace))
		needs->symbols.keeps_all = needs->strings.keeps_all = true;
	needs->lowest = UINT64_MAX;
	widen_range(&needs->symbols, &needs->lowest, &highest);
	widen_range(&needs->strings, &needs->lowest, &highest);
	needs->range = highest - min_u64(needs->lowest, highest);
	/* An empty cache says that 0 has been kept. */
	address_table_keep(&needs->symbols, 0);
	address_table_keep(&needs->strings, 0);
	return needs;
}

void dat_needs_add_address(struct dat_needs *needs, u64 address)
{
	u64 *slot = &needs->cache[address * GOLDEN_RATIO_64 >>
				  (64 - NEEDS_CACHE_BITS)];

	if (*slot == address)
		return;
	*slot = address;
	address_table_keep(&needs->symbols, address);
	address_table_keep(&needs->strings, address);
}

/* Returns false if @field cannot hold an address. */
static bool find_span(const struct event_class *class,
		      const struct field *field, u32 long_size,
		      struct address_span *span)
{
	u32 start = field->op.offset;

	if (field->is_added || field->op.kind == RINGTAP_OP_LOC_ARRAY)
		return false;
	/*
	 * The arguments of trace_printk() are packed at multiples of four bytes. A
	 * stack can be longer than its format says.
	 */
	if (field->form != FIELD_INTEGER &&
	    (class->plan->tags & TAG_MESSAGE || field->form == FIELD_SEQUENCE ||
	     (field->is_address && streq(class->system, "ftrace")))) {
		*span = (struct address_span){ start, UINT32_MAX, sizeof(u32),
					       long_size };
		return true;
	}
	*span = (struct address_span){ start, start + field->op.size,
				       field->width, field->width };
	return field->width >= long_size;
}

/* Adjacent fields share a span, which makes dat_needs_add() faster. */
static void add_span(struct class_needs *class, struct address_span span)
{
	struct address_span *last;

	vec_for_each(last, &class->spans) {
		if (last->end == span.start && last->step == span.step &&
		    last->width == span.width && span.step == span.width &&
		    (last->end - last->start) % span.step == 0) {
			last->end = span.end;
			return;
		}
	}
	vec_push(&class->spans, span);
}

/* Skips spaces, opening parentheses and the casts that do not change an address. */
static const char *skip_casts(const char *text)
{
	static const char *const casts[] = { "void *)", "const void *)",
					     "unsigned long)", "long)" };
	size_t i;

	text += strspn(text, " (");
	for (i = 0; i < ARRAY_SIZE(casts); i++)
		if (starts_with(text, casts[i]))
			return skip_casts(text + strlen(casts[i]));
	return text;
}

/* Returns true if the value of @expression is one that dat_needs_add() sees. */
static bool is_stored_address(const struct event_class *class,
			      const char *expression, u32 long_size)
{
	const char *text = skip_casts(expression);
	char *name __autofree = NULL;
	const struct field *field;
	struct address_span span;

	if (!starts_with(text, MEMBER))
		return false;
	text += strlen(MEMBER);
	name = xstrndup(text, strspn(text, WORD_CHARACTERS));
	text += strlen(name);
	field = event_class_find_field(class, name);
	return !text[strspn(text, "[0123456789]) \n")] && field &&
	       field->order == ORDER_OF_TRACE && field->width >= long_size &&
	       find_span(class, field, long_size, &span);
}

/*
 * A print format can compute an address, as in "%pS", _stext + REC->offset. Only
 * printing each event would show which symbols that needs.
 */
static bool computes_address(const struct event_class *class, u32 long_size)
{
	const struct print_argument *argument;
	struct print_format format;
	bool computes = false;

	print_format_parse(&format, event_class_print_format(class));
	vec_for_each(argument, &format.arguments)
		computes |= print_argument_is_symbol(argument) &&
			    !is_stored_address(class, argument->expression,
					       long_size);
	print_format_free(&format);
	return computes;
}

/*
 * Since version 1.8, libtraceevent replaces a word such as vmemmap_base with the
 * address of the symbol that has this name.
 */
static void add_names(struct map *names, const char *text)
{
	while (*text) {
		size_t length = strspn(text, WORD_CHARACTERS);

		if (starts_with(text, MEMBER)) {
			text += strlen(MEMBER);
			text += strspn(text, WORD_CHARACTERS);
		} else if (length) {
			if (!map_find(names, text, length))
				map_add(names, text, length, names);
			text += length;
		} else {
			text = *text == '"' ? skip_literal(text) : text + 1;
		}
	}
}

struct class_needs *dat_needs_add_class(struct dat_needs *needs, u16 id)
{
	const struct event_class *class = schema_find(&needs->trace->schema,
						      id);
	u32 long_size = needs->trace->long_size;
	const struct field *field;
	struct address_span span;

	needs->by_id[id] = xzalloc(sizeof(struct class_needs));
	vec_for_each(field, &class->fields)
		if (find_span(class, field, long_size, &span))
			add_span(needs->by_id[id], span);
	needs->symbols.keeps_all |= computes_address(class, long_size);
	add_names(&needs->names, event_class_print_format(class));
	return needs->by_id[id];
}

/* Call this after the last event. */
void dat_needs_print(struct dat_needs *needs, struct buf *kallsyms,
		     struct buf *printk_formats)
{
	address_table_keep_names(&needs->symbols, &needs->names);
	address_table_print(&needs->symbols, kallsyms);
	address_table_print(&needs->strings, printk_formats);
}

void dat_needs_close(struct dat_needs *needs)
{
	size_t id;

	if (!needs)
		return;
	for (id = 0; id < ARRAY_SIZE(needs->by_id); id++) {
		if (!needs->by_id[id])
			continue;
		free(needs->by_id[id]->spans.items);
		free(needs->by_id[id]);
	}
	address_table_free(&needs->symbols);
	address_table_free(&needs->strings);
	map_clear(&needs->names, NULL);
	free(needs);
}

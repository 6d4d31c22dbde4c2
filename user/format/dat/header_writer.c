// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/header_writer.h"
#include "format/dat/kept_options.h"
#include "util/sort.h"
#include "util/units.h"
#include "version.h"

static int by_system(const void *left, const void *right, void *context)
{
	struct event_class *const *classes = context;
	const size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return strcmp(classes[a]->system, classes[b]->system) ?:
								compare_u64(a, b);
}

/* Prints a print format that shows only which fields are strings; see schema/usage.h. */
static void add_short_print_format(struct buf *format,
				   const struct event_class *class)
{
	struct buf arguments __autobuf = {};
	const struct field *field;

	buf_puts(format, " \"");
	vec_for_each(field, &class->fields) {
		if (field->form != FIELD_STRING || field->is_added)
			continue;
		buf_puts(format, "%s");
		if (field->op.kind != RINGTAP_OP_LOC_TEXT)
			buf_printf(&arguments, ", REC->%s", field->name);
		else
			buf_printf(&arguments, ", __get_%sstr(%s)",
				   field->op.base ? "rel_" : "", field->name);
	}
	buf_printf(format, "\"%s\n", buf_text(&arguments));
}

/*
 * A class without events keeps its name and fields, because filters and options can
 * name them. Only its print format is never used.
 */
static void put_format(struct dat_bytes *out, const struct dat_header *header,
		       const struct event_class *class)
{
	size_t unused = strlen(event_class_print_format(class));
	struct buf format __autobuf = {};

	buf_add(&format, class->format.data, class->format.size);
	if (header->needs && !dat_needs_class(header->needs, class) && unused) {
		buf_resize(&format, strlen(format.data) - unused);
		add_short_print_format(&format, class);
	}
	dat_put_text(out, &format, sizeof(u64));
}

/*
 * Writes the formats of the first system in @order, which has @left indices
 * into the trace's classes, sorted by system. Returns the number of formats written.
 */
static size_t put_formats(struct dat_bytes *out,
			  const struct dat_header *header, const size_t *order,
			  size_t left)
{
	struct event_class **classes = header->trace->schema.classes.items;
	size_t count = 1, i;

	while (count < left &&
	       streq(classes[order[count]]->system, classes[*order]->system))
		count++;
	dat_put_number(out, count, sizeof(u32));
	for (i = 0; i < count; i++)
		put_format(out, header, classes[order[i]]);
	return count;
}

/* Writes the formats of the system "ftrace", or the names and formats of all others. */
static void put_systems(struct dat_bytes *out, const struct dat_header *header,
			bool is_ftrace)
{
	const struct schema *schema = &header->trace->schema;
	struct event_class **classes = schema->classes.items;
	size_t start = out->buf.size, nr_systems = 0, i;
	VEC(size_t) order = {};

	for (i = 0; i < schema->classes.count; i++)
		if (!streq(classes[i]->system, NO_FORMAT_SYSTEM) &&
		    streq(classes[i]->system, "ftrace") == is_ftrace)
			vec_push(&order, i);
	if (!order.count) {
		dat_put_number(out, 0, sizeof(u32));
	} else if (is_ftrace) {
		put_formats(out, header, order.items, order.count);
	} else {
		qsort_r(order.items, order.count, sizeof(size_t), by_system,
			classes);
		dat_put_number(out, 0, sizeof(u32));
		for (i = 0; i < order.count; nr_systems++) {
			dat_put_string(out, classes[order.items[i]]->system);
			i += put_formats(out, header, order.items + i,
					 order.count - i);
		}
		dat_set_number(out, start, nr_systems, sizeof(u32));
	}
	free(order.items);
}

/* @id is the option that points to the block in version 7. */
void dat_put_block(struct dat_bytes *out, const struct dat_header *header,
		   u32 id)
{
	const struct buf *texts = header->trace->texts;

	if (id == DAT_OPTION_HEADER_INFO) {
		dat_put_string(out, "header_page");
		dat_put_text(out, &texts[TEXT_HEADER_PAGE], sizeof(u64));
		dat_put_string(out, "header_event");
		dat_put_text(out, &texts[TEXT_HEADER_EVENT], sizeof(u64));
	} else if (id == DAT_OPTION_KALLSYMS) {
		dat_put_text(out, header->kallsyms, sizeof(u32));
	} else if (id == DAT_OPTION_PRINTK) {
		dat_put_text(out, header->printk_formats, sizeof(u32));
	} else if (id == DAT_OPTION_CMDLINES) {
		dat_put_text(out, &texts[TEXT_CMDLINES], sizeof(u64));
	} else {
		put_systems(out, header, id == DAT_OPTION_FTRACE_EVENTS);
	}
}

void dat_begin_option(struct dat_bytes *out, u16 id, size_t size)
{
	dat_put_number(out, id, sizeof(u16));
	dat_put_number(out, size, sizeof(u32));
}

static void put_text_option(struct dat_bytes *out, u16 id, const char *text)
{
	dat_begin_option(out, id, strlen(text) + 1);
	dat_put_string(out, text);
}

/*
 * Readers treat ticks as nanoseconds, unless this option gives them the
 * conversion ns = ticks * mult >> shift.
 */
static void put_scale_option(struct dat_bytes *out, u64 frequency)
{
	u32 shift = 32;

	/* trace-cmd keeps the multiplier in an int. */
	while ((NS_PER_S << shift) / frequency >> 31)
		shift--;
	dat_begin_option(out, DAT_OPTION_TSC2NSEC,
			 2 * sizeof(u32) + sizeof(u64));
	dat_put_number(out, ((NS_PER_S << shift) + frequency / 2) / frequency,
		       sizeof(u32));
	dat_put_number(out, shift, sizeof(u32));
	dat_put_number(out, 0, sizeof(u64));
}

static void put_kept_options(struct dat_bytes *out, const struct buf *options)
{
	struct kept_option option = {};
	bool has_version = false;

	while (kept_options_next(options, &option)) {
		dat_begin_option(out, option.id, option.size);
		buf_add(&out->buf, option.data, option.size);
		if (out->is_foreign)
			kept_option_swap(option.id,
					 out->buf.data + out->buf.size -
						 option.size,
					 option.size);
		has_version |= option.id == DAT_OPTION_VERSION;
	}
	if (!has_version)
		put_text_option(out, DAT_OPTION_VERSION,
				"ringtap " RINGTAP_VERSION);
}

static void put_mappings(struct dat_bytes *out, const struct buf *mappings)
{
	char *text __autofree = xasprintf(DAT_MAPPINGS_HEAD "%s",
					  mappings->data);

	put_text_option(out, DAT_OPTION_PROCMAPS, text);
}

/* Writes the options that mean the same in both versions. */
void dat_put_options(struct dat_bytes *out, const struct trace *trace)
{
	const struct buf *stats = &trace->texts[TEXT_CPU_STATS];
	char *date __autofree = xasprintf("0x%llx",
					  trace->clock.epoch_ns / NS_PER_US);
	char *clock __autofree = xasprintf("[%s]", trace->clock.name);
	size_t at;

	if (trace->clock.show_date)
		put_text_option(out, DAT_OPTION_DATE, date);
	for (at = 0; at < stats->size; at += strlen(stats->data + at) + 1)
		put_text_option(out, DAT_OPTION_CPUSTAT, stats->data + at);
	/*
	 * trace-cmd would misread the start of a latency report as the clock.
	 */
	if (!trace->texts[TEXT_LATENCY].size)
		put_text_option(out, DAT_OPTION_TRACECLOCK, clock);
	if (trace->texts[TEXT_UNAME].size)
		put_text_option(out, DAT_OPTION_UNAME,
				trace->texts[TEXT_UNAME].data);
	if (trace->texts[TEXT_MAPPINGS].size)
		put_mappings(out, &trace->texts[TEXT_MAPPINGS]);
	put_kept_options(out, &trace->texts[TEXT_DAT_OPTIONS]);
	if (trace->clock.frequency && trace->clock.frequency != NS_PER_S)
		put_scale_option(out, trace->clock.frequency);
}

/* Writes the start of the file, up to the page size. */
void dat_put_start(struct dat_bytes *out, const struct trace *trace,
		   const char *version)
{
	buf_add(&out->buf, DAT_MAGIC, DAT_MAGIC_SIZE);
	dat_put_string(out, version);
	dat_put_number(out, out->is_foreign != RINGTAP_BIG_ENDIAN, 1);
	dat_put_number(out, trace->long_size, 1);
	dat_put_number(out, trace->page_size, sizeof(u32));
}

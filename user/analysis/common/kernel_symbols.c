// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/common/kernel_symbols.h"
#include "model/moves.h"
#include "schema/tep_guard.h"
#include "util/log.h"

/* Replaces the symbols with those of @trace, which must stay open for lookups. */
void kernel_symbols_use(struct kernel_symbols *symbols,
			const struct trace *trace)
{
	kernel_symbols_free(symbols);
	symbols->trace = trace;
}

/* Parses the symbols, unless an earlier call has done so. */
static struct tep_handle *load_symbols(struct kernel_symbols *symbols)
{
	enum tep_endian order = RINGTAP_BIG_ENDIAN ? TEP_BIG_ENDIAN :
						     TEP_LITTLE_ENDIAN;
	const struct buf *texts = symbols->trace->texts;
	struct tep_handle *tep = symbols->tep;

	if (tep)
		return tep;
	symbols->tep = tep = check_allocation(tep_alloc());
	tep_set_file_bigendian(tep, order);
	tep_set_local_bigendian(tep, order);
	tep_set_long_size(tep, (int)symbols->trace->long_size);
	tep_parse_kallsyms(tep, buf_text(&texts[TEXT_KALLSYMS]));
	trace_seq_init(&symbols->message);
	return tep;
}

/*
 * Returns the function's name, which lasts as long as the symbols do, or NULL.
 * @address must come from event_address() or event_addresses().
 */
const char *kernel_symbols_name(struct kernel_symbols *symbols, u64 address)
{
	return tep_find_function(load_symbols(symbols), address);
}

/* Like kernel_symbols_name(), with the address in hex in place of NULL, until the next call. */
const char *kernel_symbols_find(struct kernel_symbols *symbols, u64 address)
{
	const char *name = kernel_symbols_name(symbols, address);

	if (name)
		return name;
	snprintf(symbols->unnamed, sizeof(symbols->unnamed), "0x%llx", address);
	return symbols->unnamed;
}

/* Returns the function that had a record's @address at the time @ticks, or NULL. */
const char *kernel_symbols_at(struct kernel_symbols *symbols, u64 address,
			      u64 ticks)
{
	const char *name = kernel_symbols_name(
		symbols,
		moves_find(&symbols->trace->texts[TEXT_MOVES], address, ticks));

	return name && !streq(name, NO_SYMBOL) ? name : NULL;
}

/*
 * Registers a message event with libtraceevent, which assumes that the fields
 * checked here exist. The print format is the same in every kernel, so a fixed
 * copy replaces the trace's own, which may be damaged.
 */
static void add_message_format(struct tep_handle *tep,
			       const struct event_class *class)
{
	bool has_arguments = streq(class->name, "bprint");
	const char *pointer = has_arguments ? "fmt" : "str";
	const char *end = strstr(class->format.data, "\nprint fmt:");
	char *format __autofree = NULL;

	if (!end || !event_class_find_field(class, "ip") ||
	    !event_class_find_field(class, pointer) ||
	    (has_arguments && !event_class_find_field(class, "buf"))) {
		warning("the format of %s is damaged, so its events get no text",
			class->name);
		return;
	}
	format = xasprintf(
		"%.*s\nprint fmt: \"%%ps: %%s\", (void *)REC->ip, REC->%s\n",
		(int)(end - class->format.data), class->format.data, pointer);
	tep_parse_event(tep, format, strlen(format), class->system);
}

/* Returns false if libtraceevent cannot print the events of @class. */
static bool prepare_class(struct kernel_symbols *symbols,
			  const struct event_class *class)
{
	struct tep_handle *tep = load_symbols(symbols);
	const u32 *id;

	vec_for_each(id, &symbols->message_classes)
		if (*id == class->plan->id)
			return tep_find_event(tep, (int)*id);
	if (!symbols->message_classes.count)
		tep_parse_printk_formats(
			tep,
			buf_text(&symbols->trace->texts[TEXT_PRINTK_FORMATS]));
	vec_push(&symbols->message_classes, class->plan->id);
	add_message_format(tep, class);
	return tep_find_event(tep, class->plan->id);
}

static void print_message(struct kernel_symbols *symbols,
			  const struct event *event)
{
	struct buf *copy = &symbols->record;
	struct tep_record record = { .size = (int)round_up(event->record.size,
							   sizeof(u32)) };

	buf_resize(copy, 0);
	buf_add(copy, event->record.data, event->record.size);
	memset(buf_reserve(copy, RECORD_SLACK), 0, RECORD_SLACK);
	record.data = copy->data;
	trace_seq_reset(&symbols->message);
	tep_guard_enter(event->class);
	tep_print_event(symbols->tep, &symbols->message, &record, "%s",
			TEP_PRINT_INFO);
	tep_guard_leave();
}

/*
 * Returns the text of an event with TAG_MESSAGE, until the next call. The text
 * has neither the calling function's name, with which libtraceevent begins it,
 * nor a newline at its end.
 */
const char *kernel_symbols_message(struct kernel_symbols *symbols,
				   const struct event *event)
{
	struct trace_seq *message = &symbols->message;
	const char *text;

	if (!prepare_class(symbols, event->class))
		return "";
	print_message(symbols, event);
	if (message->len && message->buffer[message->len - 1] == '\n')
		message->len--;
	trace_seq_terminate(message);
	text = strstr(message->buffer, ": ");
	return text ? text + strlen(": ") : message->buffer;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	if (symbols->tep)
		trace_seq_destroy(&symbols->message);
	tep_free(symbols->tep);
	free(symbols->message_classes.items);
	buf_free(&symbols->record);
	*symbols = (struct kernel_symbols){};
}

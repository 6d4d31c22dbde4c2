// SPDX-License-Identifier: GPL-2.0-only
/*
 * A recording has the kernel's symbols only if an event prints one. trace-cmd can use
 * them for other events too: a filter can name a pointer's symbol, and a print format
 * can name a variable. Reading them takes longer than all else in a short recording.
 */
#include "ftrace/kallsyms.h"
#include "model/event_reader.h"
#include "record/extra_symbols.h"

static bool may_show_address(const struct event_class *class)
{
	const struct field *field;

	vec_for_each(field, &class->fields)
		if (field->is_hex && field->width >= class->long_size)
			return true;
	return strstr(event_class_print_format(class), "%p");
}

/* Reads the CTF trace at @path up to its first such event. */
static bool has_event_with_address(const char *path)
{
	struct input *input = ctf_format->open(
		path, &(struct input_options){ .is_silent = true });
	bool *is_selected __autofree = xzalloc(RINGTAP_EXTENDED_ID);
	struct event_reader reader = { .is_selected = is_selected };
	const struct event *event;
	struct event_class **class;
	bool is_found;

	if (!input)
		return true;
	vec_for_each(class, &input->trace.schema.classes)
		is_selected[(*class)->plan->id] = may_show_address(*class);
	event_reader_add_input(&reader, input);
	event = event_reader_next_event(&reader);
	is_found = event;
	event_reader_free(&reader);
	input->close(input);
	return is_found;
}

/* @trace describes the recording at @path. It must be of this boot. */
void add_extra_symbols(struct trace *trace, const struct destination *dest,
		       const char *path)
{
	struct buf *kallsyms = &trace->texts[TEXT_KALLSYMS];

	if (!kallsyms->size && dest->format == format_by_name("dat") &&
	    (dest->options.all_symbols || has_event_with_address(path)))
		kallsyms_read(kallsyms);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Converts a trace that is on disk. */
#include "convert/convert.h"
#include "convert/task_scan.h"
#include "format/format.h"
#include "util/interrupt.h"
#include "util/log.h"
#include "util/units.h"

static void print_summary(const struct written *written,
			  const struct convert_options *options,
			  const struct destination *dest)
{
	note("wrote %llu events, %llu%s lost, %s, to %s", written->events,
	     written->lost, written->gap ? " and more" : "",
	     format_size(written->bytes).text, dest->path);
	if (!written->events && slice_is_wanted(&options->slice))
		warning("no event was chosen; `ringtap info` shows the times, events and CPUs that there are");
}

static bool has_context(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if ((*class)->context)
			return true;
	return false;
}

static int write_output(struct input *input, struct convert_options *options,
			struct destination *dest, struct written *written)
{
	if (options->byte_order)
		input->trace.is_foreign = streq(options->byte_order, "big") !=
					  RINGTAP_BIG_ENDIAN;
	if (!(dest->format->features & FORMAT_HAS_CONTEXT) &&
	    has_context(&input->trace.schema))
		warning("what --context added is left out, as %s has no place for it",
			dest->format->title);
	return destination_write(dest, input, written);
}

static bool has_births(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if ((*class)->plan->tags & TAG_ANCESTRY)
			return true;
	return false;
}

/* Renamed events need a state dump and thread groups, and ftrace records neither. */
static int find_tasks(const char *path, const struct convert_options *options,
		      struct trace *trace, u64 start)
{
	const struct input_options how = { .salvage = options->salvage,
					   .is_silent = true,
					   .work = "looking for tasks" };
	struct input *first_reading;
	int err;

	if (!start && !has_births(&trace->schema))
		return task_scan(&(struct input){}, trace, 0);
	first_reading = open_trace(path, &how);
	if (!first_reading)
		return -1;
	err = task_scan(first_reading, trace, start);
	progress_end();
	first_reading->close(first_reading);
	return err;
}

/* CTF keeps its style, but for what the options ask. */
static void inherit_style(struct convert_options *options,
			  const struct ctf_style *old)
{
	struct ctf_style *style = &options->slice.style;

	if (!options->has_names)
		style->rename = old->rename;
	style->symbols |= old->symbols;
	style->packetize |= old->packetize;
	style->index |= old->index;
}

int convert_stored(const char *path, struct convert_options *options,
		   struct destination *dest)
{
	struct input_options how = { .salvage = options->salvage,
				     .work = "converting" };
	const struct format *from = format_of_trace(path);
	bool to_ctf = dest->format == ctf_format, from_ctf = from == ctf_format;
	/* Packets from a file have yet to be checked, counted and restyled. */
	bool needs_slice = slice_is_wanted(&options->slice) ||
			   (from_ctf && to_ctf);
	struct input *whole, *part = NULL, *input;
	struct written written = {};
	int err;

	if (!from)
		return -1;
	if (to_ctf && !needs_slice)
		how.style = options->slice.style;
	whole = open_trace(path, &how);
	if (!whole)
		return -1;
	if (!to_ctf)
		options->slice.style = whole->trace.schema.style;
	else if (from_ctf)
		inherit_style(options, &whole->trace.schema.style);

	err = convert_check_input(options, &whole->trace, dest->format);
	if (!err && needs_slice)
		part = slice_open(whole, &options->slice);
	input = needs_slice ? part : whole;
	if (!err && input && to_ctf && options->slice.style.rename &&
	    (options->slice.from || !from_ctf ||
	     !whole->trace.schema.style.rename))
		err = find_tasks(path, options, &input->trace,
				 part ? slice_start(part) : 0);
	err = err || !input || write_output(input, options, dest, &written);
	if (part)
		part->close(part);
	whole->close(whole);

	if (err || (interrupt_is_pending() && fail("interrupted")) ||
	    destination_install(dest))
		return -1;
	print_summary(&written, options, dest);
	return 0;
}

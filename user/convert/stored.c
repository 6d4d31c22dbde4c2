// SPDX-License-Identifier: GPL-2.0-only
/* Converts traces that are on disk. */
#include "convert/convert.h"
#include "convert/task_scan.h"
#include "format/ctf/style.h"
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
		warning("no event was chosen; `ringtap info` shows the input's times, events and CPUs");
}

static bool has_fork_events(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if ((*class)->plan->tags & TAG_NEW_TASK)
			return true;
	return false;
}

/*
 * LTTng's names need a state dump and thread group ids. ftrace records neither,
 * so derive them from the events, in a separate pass over the trace.
 */
static int find_tasks(const struct trace_list *traces,
		      const struct convert_options *options,
		      struct trace *trace, u64 start)
{
	const struct input_options read_options = {
		.salvage = options->salvage,
		.is_silent = true,
		.work = "looking for tasks"
	};
	struct input *first_pass;
	int err;

	if (!start && !has_fork_events(&trace->schema))
		return task_scan(&(struct input){}, trace, 0);
	first_pass = open_traces(traces, &read_options);
	if (!first_pass)
		return -1;
	err = task_scan(first_pass, trace, start);
	progress_end();
	first_pass->close(first_pass);
	return err;
}

/*
 * A conversion from CTF to CTF keeps the input's style, except where an option
 * changes it.
 */
static void inherit_style(struct convert_options *options,
			  const struct ctf_style *old)
{
	struct ctf_style *style = &options->slice.style;

	if (!options->has_names)
		style->rename = old->rename;
	style->symbols |= old->symbols;
	style->index |= old->index;
	if (!options->write.ctf_version)
		style->is_version_2 = old->is_version_2;
	style->packetize |= old->packetize && !style->is_version_2;
}

/*
 * Opens @traces for writing as @format. Call conversion_close() even if it fails.
 * Pieces keep the input's version and compression, which go to @options->write.
 */
int conversion_open(struct conversion *conversion,
		    const struct trace_list *traces,
		    struct convert_options *options,
		    const struct format *format)
{
	struct input_options read_options = { .salvage = options->salvage,
					      .work = "converting" };
	bool to_ctf = format == ctf_format,
	     from_ctf = traces_are_all_ctf(traces);
	/*
	 * From CTF to CTF, a slice is needed even if every event is kept: it
	 * checks and counts the events, and applies the new style.
	 */
	bool needs_slice = slice_is_wanted(&options->slice) ||
			   (from_ctf && to_ctf);
	struct input *source;

	ctf_style_set_variant(&options->slice.style, &options->write);
	if (to_ctf && !needs_slice)
		read_options.style = options->slice.style;
	source = open_traces(traces, &read_options);
	*conversion = (struct conversion){ source, source };
	if (!source)
		return -1;
	if (options->slice.has_pieces) {
		options->write = source->variant;
		ctf_style_set_variant(&options->slice.style, &options->write);
	}
	if (!to_ctf)
		options->slice.style = source->trace.schema.style;
	else if (from_ctf)
		inherit_style(options, &source->trace.schema.style);

	if (convert_check_input(options, &source->trace, format))
		return -1;
	if (!(format->features & FORMAT_HAS_CONTEXT) &&
	    input_had_context(source))
		warning("the fields from --context are left out, because %s cannot store them",
			format->title);
	if (needs_slice)
		conversion->input = slice_open(source, &options->slice);
	if (!conversion->input)
		return -1;
	if (to_ctf && options->slice.style.rename &&
	    (options->slice.range.from || !from_ctf ||
	     !source->trace.schema.style.rename))
		return find_tasks(traces, options, &conversion->input->trace,
				  needs_slice ? slice_start(conversion->input) :
						0);
	return 0;
}

/* Writes and installs @dest, which the caller has prepared. */
int conversion_write(const struct conversion *conversion,
		     const struct convert_options *options,
		     struct destination *dest)
{
	struct input *input = conversion->input;
	struct written written = {};

	if (options->byte_order)
		input->trace.is_foreign = streq(options->byte_order, "big") !=
					  RINGTAP_BIG_ENDIAN;
	if (destination_write(dest, input, &written) ||
	    (interrupt_is_pending() && fail("interrupted")) ||
	    destination_install(dest))
		return -1;
	print_summary(&written, options, dest);
	return 0;
}

void conversion_close(struct conversion *conversion)
{
	if (conversion->input && conversion->input != conversion->source)
		conversion->input->close(conversion->input);
	if (conversion->source)
		conversion->source->close(conversion->source);
}

int convert_stored(const struct trace_list *traces,
		   struct convert_options *options, struct destination *dest)
{
	struct conversion conversion;
	int err = conversion_open(&conversion, traces, options, dest->format) ?:
			  conversion_write(&conversion, options, dest);

	conversion_close(&conversion);
	return err;
}

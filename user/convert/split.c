// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "convert/split.h"
#include "convert/task_scan.h"
#include "util/log.h"

#define NOT_KEPT (~0u)

/**
 * struct split - a run of `ringtap split`
 * @options: the user's options
 * @conversion: the input, and the slice that the pieces come from
 * @new_numbers: for each &packet_source.instance of the input, that of the pieces,
 *               or NOT_KEPT
 * @new_trace: has the top clock and the instances of the pieces; borrows the names
 */
struct split {
	struct split_options *options;
	struct conversion conversion;
	u32 *new_numbers;
	struct trace new_trace;
};

/* The traces of LTTng and perf, which ringtap only reads, become its own CTF. */
static const struct format *choose_format(const struct convert_options *options)
{
	const char *suffix = strrchr(options->out ?: "", '.');
	const struct format *format;
	struct strings paths = {};

	format_add_traces(&paths, options->in.arguments.items[0]);
	format = format_of_trace(paths.items[0]);
	strings_free(&paths);
	if (format && !format->write)
		format = ctf_format;
	if (format && suffix && format_by_suffix(suffix) != format &&
	    (is_format_suffix(suffix) ||
	     streq(suffix, ctf_format->suffixes[0])))
		warning("%s is written as %s, like the input; `ringtap convert` changes the format",
			options->out, format->title);
	return format;
}

/* Returns the &packet_source.instance for @name, or NOT_KEPT after a message. */
static u32 find_instance(const struct trace *trace, const char *name)
{
	struct buf names __autobuf = {};
	u32 i;

	if (!name)
		return 0;
	for (i = 0; i < trace->instances.count; i++) {
		if (streq(trace->instances.items[i].name, name))
			return i + 1;
		buf_printf(&names, "%s, ", trace->instances.items[i].name);
	}
	log_error(
		0,
		"the trace has no instance '%s'; it has %sthe top instance, which --top keeps",
		name, names.size ? names.data : "only ");
	return NOT_KEPT;
}

static int keep_instance(struct split *split, const struct kept_instance *kept)
{
	const struct trace *trace = &split->conversion.source->trace;
	u32 old = find_instance(trace, kept->old_name);
	struct trace_instance instance = { (char *)kept->new_name };

	if (old == NOT_KEPT)
		return -1;
	instance.clock = *trace_clock_of(trace, old);
	instance.machine = old ? trace->instances.items[old - 1].machine : NULL;
	if (kept->new_name) {
		vec_push(&split->new_trace.instances, instance);
		split->new_numbers[old] = split->new_trace.instances.count;
		return 0;
	}
	if (instance.machine)
		return fail(
			"the instance '%s' is from another machine or boot than the top instance, and cannot take its place; leave out -t",
			kept->old_name);
	split->new_trace.clock = instance.clock;
	split->new_numbers[old] = 0;
	return 0;
}

static bool is_kept(const struct packet_source *stream, const void *new_numbers)
{
	return ((const u32 *)new_numbers)[stream->instance] != NOT_KEPT;
}

/* Removes the streams of the instances that were not asked for. */
static int select_instances(struct split *split)
{
	struct input *part = split->conversion.input;
	size_t size = (part->trace.instances.count + 1) * sizeof(u32);
	const struct kept_instance *kept;

	split->new_numbers = memset(xzalloc(size), 0xff, size);
	split->new_trace.clock = part->trace.clock;
	vec_for_each(kept, &split->options->instances)
		if (keep_instance(split, kept))
			return -1;
	slice_keep_streams(part, is_kept, split->new_numbers);
	return 0;
}

static void rename_instances(const struct split *split)
{
	struct input *part = split->conversion.input;
	struct packet_source **stream;

	part->trace.clock = split->new_trace.clock;
	part->trace.instances = split->new_trace.instances;
	vec_for_each(stream, &part->streams)
		(*stream)->instance = split->new_numbers[(*stream)->instance];
}

/* The caller frees the result. The names are those that trace-cmd gives. */
static char *name_piece(const struct split_options *options, u64 number)
{
	const char *in = options->convert.in.arguments.items[0];
	const char *stem = options->convert.out ?: in;
	int length = (int)strlen(stem);

	while (length > 1 && stem[length - 1] == '/')
		length--;
	if (options->repeats)
		return xasprintf("%.*s.%04llu", length, stem, number);
	return xasprintf("%.*s%s", length, stem, streq(stem, in) ? ".1" : "");
}

static int write_piece(struct split *split, const char *path)
{
	const struct convert_options *options = &split->options->convert;
	struct destination dest;
	int err = destination_choose(&dest, path, options->format,
				     &options->write) ||
		  convert_check_overlap(&options->in, dest.path) ||
		  destination_prepare(&dest, NULL) ||
		  conversion_write(&split->conversion, options, &dest);

	destination_close(&dest);
	return -err;
}

/* A piece of CTF begins with a state dump, which must follow the piece before it. */
static int follow_tasks(struct trace *trace, const char *earlier_piece)
{
	const struct input_options options = { .is_silent = true };
	struct input *input = open_trace(earlier_piece, &options);
	int err;

	if (!input)
		return -1;
	err = task_scan(input, trace, END_OF_TRACE);
	input->close(input);
	return err;
}

/* A glob would take it for the next piece of this trace. */
static void warn_of_older_piece(const struct split_options *options, u64 number)
{
	char *path __autofree = name_piece(options, number);

	if (!access(path, F_OK))
		warning("%s and any later pieces are from an earlier split",
			path);
}

/* The first piece is written even if it has no events. */
static int write_pieces(struct split *split, struct cutter *cutter)
{
	const struct split_options *options = split->options;
	struct trace *trace = &split->conversion.input->trace;
	bool has_state_dump = options->convert.format == ctf_format &&
			      trace->schema.style.rename;
	int ret = cutter_begin_piece(cutter) < 0 ? -1 : 1;
	u64 number;

	for (number = 1; ret > 0; number++) {
		char *path __autofree = name_piece(options, number);

		if (write_piece(split, path))
			return -1;
		ret = options->repeats ? cutter_begin_piece(cutter) : 0;
		if (ret > 0 && has_state_dump && follow_tasks(trace, path))
			return -1;
		trace->begin = 0;
	}
	if (!ret && options->repeats)
		warn_of_older_piece(options, number);
	return ret;
}

static int split_open_input(struct split *split)
{
	const struct split_options *options = split->options;
	struct cutter *cutter;
	int err;

	if (options->instances.count && select_instances(split))
		return -1;
	cutter = cutter_open(split->conversion.input, &options->convert.in,
			     &options->limit);
	if (!cutter)
		return -1;
	if (options->instances.count)
		rename_instances(split);
	err = write_pieces(split, cutter);
	cutter_close(cutter);
	return err;
}

int split_traces(struct split_options *options)
{
	struct convert_options *convert = &options->convert;
	struct split split = { options };
	int err;

	convert->slice.has_pieces = true;
	convert->format = convert->in.output = choose_format(convert);
	if (!convert->format)
		return -1;
	err = conversion_open(&split.conversion, &convert->in, convert, convert->format) ?:
		      split_open_input(&split);
	conversion_close(&split.conversion);
	free(split.new_trace.instances.items);
	free(split.new_numbers);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cmd/report_input.h"
#include "cmd/report_query.h"
#include "format/dat/kept_options.h"
#include "format/dat/pages.h"
#include "format/dat/reader.h"
#include "report/listing.h"
#include "util/log.h"
#include "util/path.h"
#include "util/terminal.h"

static const char *byte_order(bool is_foreign)
{
	return is_foreign != RINGTAP_BIG_ENDIAN ? "big" : "little";
}

static void print_size(struct buf *out, size_t cpu, u64 offset, u64 size)
{
	buf_printf(
		out,
		"CPU%zu data recorded at offset=0x%llx\n    %llu bytes in size\n",
		cpu, offset, size);
}

/* trace-cmd shows compressed pages as if they followed one page of header, uncompressed. */
static void print_dat_sizes(struct dat_file *file, struct buf *out)
{
	u64 page_size = file->input.trace.page_size, plain_offset = page_size;
	size_t cpu;

	for (cpu = 0; cpu < file->top_cpus.count; cpu++) {
		const struct dat_extent *extent = &file->top_cpus.items[cpu];
		u64 size = dat_pages_plain_size(file, extent);

		print_size(out, cpu,
			   extent->is_compressed && size ? plain_offset :
							   extent->offset,
			   size);
		plain_offset += round_up(size, page_size);
	}
}

/* Each CPU has files of its own, so the offset is 0. */
static void print_stream_sizes(const struct input *input, struct buf *out)
{
	u64 *sizes __autofree = xzalloc(MAX_CPUS * sizeof(*sizes));
	struct packet_source **stream;
	u32 cpu;

	vec_for_each(stream, &input->streams)
		if (!(*stream)->instance)
			sizes[(*stream)->cpu] += (*stream)->size;
	for (cpu = 0; cpu < input->trace.nr_cpus; cpu++)
		print_size(out, cpu, 0, sizes[cpu]);
}

static void print_stats(struct input *input, struct buf *out)
{
	const struct buf *stats = &input->trace.texts[TEXT_CPU_STATS];
	struct dat_file *file = dat_file_of(input);
	size_t at;

	buf_puts(
		out,
		"\nKernel buffer statistics:\n"
		"  Note: \"entries\" are the entries left in the kernel ring buffer and are not\n"
		"        recorded in the trace data. They should all be zero.\n\n");
	for (at = 0; at < stats->size; at += strlen(stats->data + at) + 1)
		buf_printf(out, "%s\n", stats->data + at);
	buf_puts(out, stats->size ? "\n" : " No stats in this file\n");
	if (file)
		print_dat_sizes(file, out);
	else
		print_stream_sizes(input, out);
}

static void print_recorded(struct buf *out, const char *name, const char *text,
			   size_t size)
{
	if (size)
		buf_printf(out, "%.*s\n", (int)size, text);
	else
		buf_printf(out, " %s was not recorded in this file\n", name);
}

static void print_version(const struct trace *trace, struct buf *out)
{
	struct kept_option option = {}, version = {};

	while (kept_options_next(&trace->texts[TEXT_DAT_OPTIONS], &option))
		if (option.id == DAT_OPTION_VERSION)
			version = option;
	print_recorded(out, "version", version.data, version.size);
}

/* With several traces, the line has the name of the trace, as above the events. */
static void print_cpu_count(const struct strings *traces, size_t index,
			    const struct trace *trace, struct buf *out)
{
	char *name __autofree = path_last_name(traces->items[index]);
	size_t width = 0;
	char **path;

	vec_for_each(path, traces) {
		char *other __autofree = path_last_name(*path);

		width = max_u64(width, strlen(other));
	}
	if (traces->count > 1)
		buf_printf(out, "%*s: ", (int)width, name);
	buf_printf(out, "cpus=%u\n", trace->nr_cpus);
}

static void print_time(struct buf *out, const char *label,
		       const struct report_options *options,
		       const struct trace_clock *clock, u64 time)
{
	u64 unit = options->text.tep.nanoseconds ? 1 : NS_PER_US;
	u64 per_second = NS_PER_S / unit, rounded = (time + unit / 2) / unit;

	if (clock->frequency)
		buf_printf(out, "\t%s event:%5llu.%0*llu", label,
			   rounded / per_second, unit == 1 ? 9 : 6,
			   rounded % per_second);
	else
		buf_printf(out, "\t%s event:%12llu", label, time);
}

/* Adds the line of @cpu, if its top instance has events. */
static int print_cpu(const struct input *input, u32 cpu,
		     const struct report_options *options, struct buf *out)
{
	const struct trace *trace = &input->trace;
	struct event_reader reader = {};
	struct packet_source **stream;
	const struct event *event;
	u64 first = 0, last = 0;
	bool has_events = false;
	int err;

	vec_for_each(stream, &input->streams)
		if (!(*stream)->instance && (*stream)->cpu == cpu)
			event_reader_add_stream(&reader, trace, *stream);
	while ((!has_events || options->shows_last) &&
	       (event = event_reader_next(&reader))) {
		if (event_is_loss(event))
			continue;
		last = event_time(event);
		first = has_events ? first : last;
		has_events = true;
	}
	err = reader.error;
	event_reader_free(&reader);
	if (err || !has_events)
		return err;

	buf_printf(out, "  %u", cpu);
	if (options->shows_first)
		print_time(out, "First", options, &trace->clock, first);
	if (options->shows_last)
		print_time(out, "Last", options, &trace->clock, last);
	buf_puts(out, "\n");
	return 0;
}

static int print_cpus(const struct input *input, const char *path,
		      const struct report_options *options, struct buf *out)
{
	u32 cpu;

	buf_printf(out, "List of CPUs in %s with data:\n", path);
	for (cpu = 0; cpu < input->trace.nr_cpus; cpu++)
		if (print_cpu(input, cpu, options, out))
			return -1;
	if (input->trace.instances.count)
		note("as in trace-cmd, only the top instance of %s counts here; `ringtap info` covers all",
		     path);
	return 0;
}

static int check_formats(struct input *input, const char *path,
			 const struct report_options *options)
{
	const struct dat_file *file = dat_file_of(input);

	if (file && file->nr_bad_formats)
		return fail("%u formats of %s cannot be parsed",
			    file->nr_bad_formats, path);
	return listing_check_formats(&input->trace, &options->text.tep);
}

static void print_origin(const struct report_options *options, size_t index,
			 struct input *input, struct buf *out)
{
	const struct trace *trace = &input->trace;
	const struct buf *uname = &trace->texts[TEXT_UNAME];

	print_cpu_count(&options->traces.arguments, index, trace, out);
	if (options->query == QUERY_UNAME)
		print_recorded(out, "uname", uname->data, uname->size);
	if (options->query == QUERY_STATS)
		print_stats(input, out);
	else
		print_version(trace, out);
}

static int answer(const struct report_options *options, size_t index,
		  struct input *input, struct buf *out)
{
	const char *path = options->traces.arguments.items[index];
	const struct trace *trace = &input->trace;

	switch (options->query) {
	case QUERY_PAGE_SIZE:
		buf_printf(out,
			   "file page size is %u, and host page size is %d\n",
			   trace->page_size, getpagesize());
		return 0;
	case QUERY_BYTE_ORDER:
		buf_printf(out, "file is %s endian and host is %s endian\n",
			   byte_order(trace->is_foreign), byte_order(false));
		return 0;
	case QUERY_FORMATS:
		return listing_add_formats(trace, "^", out);
	case QUERY_SOME_FORMATS:
		return listing_add_formats(trace, options->format_pattern, out);
	case QUERY_CHECK:
		return check_formats(input, path, options);
	case QUERY_FUNCTIONS:
		listing_print_table(trace, TEXT_KALLSYMS);
		return 0;
	case QUERY_PRINTK:
		listing_print_table(trace, TEXT_PRINTK_FORMATS);
		return 0;
	case QUERY_EVENT_NAMES:
		listing_add_event_names(trace, &options->text.tep, out);
		return 0;
	case QUERY_CPUS:
		return print_cpus(input, path, options, out);
	default:
		print_origin(options, index, input, out);
		return 0;
	}
}

/* These answers do not name their trace, so trace-cmd gives them for the first one only. */
static bool is_for_one_trace(enum report_query query)
{
	return query != QUERY_CHECK && query >= QUERY_EVENT_NAMES;
}

/* Returns 0, or -1 after a message. */
int report_answer_query(const struct report_options *options)
{
	size_t count = options->traces.arguments.count, i;
	int err = 0;

	if (count > 1 && is_for_one_trace(options->query)) {
		warning("this is the answer for %s only; ask about one trace at a time",
			options->traces.arguments.items[0]);
		count = 1;
	}
	for (i = 0; i < count && !err; i++) {
		struct input *input = report_open_one(options, i);
		struct buf out __autobuf = {};

		if (!input)
			return -1;
		err = answer(options, i, input, &out) ?: print_text(&out);
		input->close(input);
	}
	return err;
}

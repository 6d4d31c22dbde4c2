// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "cmd/report_input.h"
#include "util/io.h"
#include "util/log.h"

/* Returns a list of only the argument @index, which borrows from @list. */
static struct trace_list one_of(const struct trace_list *list, size_t index)
{
	return (struct trace_list){ { &list->arguments.items[index], 1 },
				    .times = &list->times[index] };
}

/* Sets *@time to the shown time of the first event, or to 0 if there is none. */
static int find_first_time(const struct trace_list *list, bool salvage,
			   u64 *time)
{
	const struct input_options options = { .salvage = salvage,
					       .is_silent = true };
	struct input *input = open_traces(list, &options);
	struct event_reader reader = {};
	const struct event *event;
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	event = event_reader_next_event(&reader);
	*time = event ? event_time(event) : 0;
	err = reader.error;
	event_reader_free(&reader);
	input->close(input);
	return err;
}

static int check_offset(const struct report_options *options, size_t index)
{
	struct trace_list list = one_of(&options->traces, index);
	struct time_options unshifted = *list.times;
	s64 offset = unshifted.offset;
	u64 first;

	if (offset >= 0)
		return 0;
	unshifted.offset = 0;
	list.times = &unshifted;
	if (find_first_time(&list, options->input.salvage, &first))
		return -1;
	if (first && first < -(u64)offset)
		return fail(
			"--ts-offset %lld makes times negative: %s begins at %llu",
			offset, list.arguments.items[0], first);
	return 0;
}

/* libtraceevent stops at a bad line, and would then miss the trace's own symbols. */
static int read_symbols(const char *path, struct buf *text)
{
	int err = read_file_at(AT_FDCWD, path, text);
	struct tep_handle *tep;

	if (err)
		return fail_with(err, "cannot read %s for --kallsyms", path);
	tep = check_allocation(tep_alloc());
	err = tep_parse_kallsyms(tep, buf_text(text));
	tep_free(tep);
	return err ? fail("%s is not in the format of /proc/kallsyms", path) :
		     0;
}

static struct input *open_with_symbols(const struct report_options *options,
				       const struct trace_list *list)
{
	struct buf symbols __autobuf = {};
	struct input *input;

	if (options->kallsyms && read_symbols(options->kallsyms, &symbols))
		return NULL;
	input = open_traces(list, &options->input);
	if (input && symbols.size)
		input_add_symbols(input, &symbols);
	return input;
}

struct input *report_open_one(const struct report_options *options,
			      size_t index)
{
	struct trace_list list = one_of(&options->traces, index);

	return check_offset(options, index) ? NULL :
					      open_with_symbols(options, &list);
}

struct input *report_open_all(const struct report_options *options)
{
	struct input *input;
	u64 first = 0;
	size_t i;

	for (i = 0; i < options->traces.arguments.count; i++)
		if (check_offset(options, i))
			return NULL;
	if (options->aligns_times &&
	    find_first_time(&options->traces, options->input.salvage, &first))
		return NULL;
	input = open_with_symbols(options, &options->traces);
	if (input)
		time_options_apply(
			&(struct time_options){ .offset = (s64)-first },
			&input->trace);
	return input;
}

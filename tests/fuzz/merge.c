// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the merging of two trace.dat files, and the writers of JSON and Perfetto.
 * If the files can be merged, the output must have the events of both.
 */
#include <fcntl.h>

#include "common/fuzz.h"
#include "convert/slice.h"
#include "merge/merge.h"
#include "util/io.h"

#define SEPARATOR "\n=FILE=\n"

/* libtraceevent, which prints messages, does not survive a damaged format. */
static bool is_not_message(const struct slice_options *options,
			   const struct event_class *class)
{
	return !(class->plan->tags & TAG_MESSAGE);
}

/* Returns the number of events written, or -1 if the traces are refused. */
static long long write_events(const struct trace_list *list)
{
	const struct slice_options slice = { .wants = is_not_message };
	struct input *input =
		open_traces(list, &(struct input_options){ .salvage = true });
	int fd __autoclose = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct written written = {};
	struct input *part;
	int err;

	if (!input)
		return -1;
	part = slice_open(input, &slice);
	err = list->output->write(part, fd, "out", &(struct write_options){},
				  &written);
	part->close(part);
	input->close(input);
	return err ? -1 : (long long)written.events;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const u8 *end =
		size ? memmem(data, size, SEPARATOR, strlen(SEPARATOR)) : NULL;
	const struct format *format = format_by_name(size % 2 ? "json" :
								"perfetto");
	char *paths[2];
	long long both;

	if (!end)
		return 0;
	fuzz_fresh_folder();
	paths[0] = fuzz_put("a.dat", data, end - data);
	end += strlen(SEPARATOR);
	paths[1] = fuzz_put("b.dat", end, data + size - end);
	both = write_events(&(struct trace_list){ { paths, 2 }, format });
	if (both >= 0)
		REQUIRE(both == write_events(&(struct trace_list){ { paths, 1 },
								   format }) +
					write_events(&(struct trace_list){
						{ paths + 1, 1 }, format }));
	free(paths[0]);
	free(paths[1]);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Writes a trace as JSON lines, the same as `ringtap report --json` prints. */
#include "format/json/writer.h"
#include "model/event_reader.h"
#include "report/json_line.h"
#include "schema/tep_guard.h"
#include "util/io.h"
#include "util/log.h"

#define WRITE_STEP (256 * KIB)

int json_check(const struct write_options *options)
{
	if (options->compression == COMPRESSION_ZSTD ||
	    options->compression == COMPRESSION_ZLIB)
		return fail(
			"ringtap does not compress JSON lines; use `ringtap report --json | zstd`");
	return 0;
}

/* Empties @lines. Returns 0 or a negative errno. */
static int write_lines(int fd, struct buf *lines, struct written *written)
{
	int err = write_all(fd, lines->data, lines->size);

	written->bytes += lines->size;
	buf_resize(lines, 0);
	return err;
}

int json_write(struct input *input, int fd, const char *label,
	       const struct write_options *options, struct written *written)
{
	struct machine_symbols_list symbols = {};
	struct json_lines *lines = json_lines_open(&symbols);
	struct event_reader reader = {};
	struct buf out __autobuf = {};
	const struct event *event;
	int err = 0;

	input->options.work = input->options.work ?: "writing JSON";
	tep_guard_install(NULL, NULL);
	event_reader_add_input(&reader, input);
	while (!err && (event = event_reader_next(&reader))) {
		json_lines_print(lines, event, &out);
		written->events += !event_is_loss(event);
		written->lost += event->loss.count;
		written->gap |= event->loss.gap;
		if (out.size > WRITE_STEP)
			err = write_lines(fd, &out, written);
	}
	err = err ?: write_lines(fd, &out, written);
	err = err ? fail_with(err, "cannot write %s", label) : reader.error;
	event_reader_free(&reader);
	json_lines_close(lines);
	machine_symbols_free(&symbols);
	return err;
}

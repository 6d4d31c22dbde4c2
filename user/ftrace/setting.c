// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/setting.h"
#include "util/io.h"

static bool has_name(const char *path, const char *name)
{
	return streq(strrchr(path, '/') + 1, name);
}

/* Reads a setting, in the form that restores it when it is written back. */
int setting_read(const char *path, struct buf *value)
{
	struct buf raw __autobuf = {};
	struct strings lines = {};
	int err = read_file_at(AT_FDCWD, path, &raw);
	const char *chosen = strchr(buf_text(&raw), '[');
	char **line;

	buf_resize(value, 0);
	if (err)
		return err;
	if (has_name(path, "trace_clock") && chosen) {
		buf_add(value, chosen + 1, strcspn(chosen + 1, "]"));
		return 0;
	}

	strings_split(&lines, raw.data, "\n");
	vec_for_each(line, &lines) {
		/*
		 * Keep only the first word, to drop the " [module]" after a
		 * function's name. An event filter needs its whole line.
		 */
		size_t length = has_name(path, "filter") ? strlen(*line) :
							   strcspn(*line, " ");

		if (**line == '#' || streq(*line, "no pid"))
			continue;
		buf_puts(value, value->size ? "\n" : "");
		buf_add(value, *line, length);
	}
	strings_free(&lines);

	/*
	 * An unset filter reads as "none", and an invalid filter as an error
	 * message. Writing "0" clears a filter.
	 */
	if (has_name(path, "filter") && (streq(value->data, "none") ||
					 strstr(value->data, "parse_error"))) {
		buf_resize(value, 0);
		buf_puts(value, "0");
	}
	return 0;
}

/* Returns false also if the file cannot be read. */
bool setting_is(const char *path, const char *expected)
{
	struct buf value __autobuf = {};

	return !setting_read(path, &value) && streq(value.data, expected);
}

/*
 * tracefs_instance_file_write() calls write() only once. That is not enough,
 * because files such as set_ftrace_filter consume one word per call.
 */
int setting_write(const char *path, const char *text, enum write_mode mode)
{
	int fd __autoclose =
		open(path, O_WRONLY | O_CLOEXEC |
				   (mode == WRITE_APPEND ? O_APPEND : O_TRUNC));
	/*
	 * Without the newline, the kernel would parse the last word only at
	 * close(), and an error in that word would be lost.
	 */
	char *line __autofree = xasprintf("%s%s", text, *text ? "\n" : "");

	return fd < 0 ? -errno : write_all(fd, line, strlen(line));
}

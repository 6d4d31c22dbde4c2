// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/undo.h"
#include "util/io.h"
#include "util/log.h"

/* A dead recorder's files close a little after its locks go. */
#define REPLAY_TRIES 250
#define REPLAY_PAUSE_US 20000

/* In a journal, a step is two letters, its path, a NUL, its text and a NUL. */
#define LETTERS_OF_LOGS "fl"
#define LETTERS_OF_ACTIONS "wad"
#define ACTION_REMOVE 2

static bool has_name(const char *path, const char *name)
{
	return streq(strrchr(path, '/') + 1, name);
}

/* Reads a file in the form that writing it back takes. */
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
		/* A function in a list may have " [module]" after it. */
		size_t length = has_name(path, "filter") ? strlen(*line) :
							   strcspn(*line, " ");

		if (**line == '#' || streq(*line, "no pid"))
			continue;
		buf_puts(value, value->size ? "\n" : "");
		buf_add(value, *line, length);
	}
	strings_free(&lines);

	/* No filter reads as "none", and a bad one as a complaint. */
	if (has_name(path, "filter") && (streq(value->data, "none") ||
					 strstr(value->data, "parse_error"))) {
		buf_resize(value, 0);
		buf_puts(value, "0");
	}
	return 0;
}

/* libtracefs writes once, where ftrace may take a list a word at a time. */
int setting_write(const char *path, const char *text, enum write_mode mode)
{
	int fd __autoclose =
		open(path, O_WRONLY | O_CLOEXEC |
				   (mode == WRITE_APPEND ? O_APPEND : O_TRUNC));
	/* Without an end, the last word is taken at close(), and errors are lost. */
	char *line __autofree = xasprintf("%s%s", text, *text ? "\n" : "");

	return fd < 0 ? -errno : write_all(fd, line, strlen(line));
}

/* @log may be NULL, for a file that will be gone anyway. */
int setting_change(struct undo_log *log, const char *path, const char *text)
{
	struct buf old __autobuf = {};
	int err;

	if (log) {
		err = setting_read(path, &old);
		if (err)
			return err;
		/* A write that fails may still have truncated the file. */
		undo_add(log, path, old.data, WRITE_REPLACE);
	}
	return setting_write(path, text, WRITE_REPLACE);
}

/* Appending @undo_text, unless it is NULL, takes @text out again. */
int setting_append(struct undo_log *log, const char *path, const char *text,
		   const char *undo_text)
{
	int err;

	if (undo_text)
		undo_add(log, path, undo_text, WRITE_APPEND);
	err = setting_write(path, text, WRITE_APPEND);
	if (err && undo_text)
		undo_take_back(log);
	return err;
}

static void write_to_journal(const struct undo_log *log, struct undo_step *step)
{
	struct buf entry __autobuf = {};

	step->journal_offset = lseek(log->journal->fd, 0, SEEK_END);
	buf_printf(&entry, "%c%c%s%c%s%c", LETTERS_OF_LOGS[log->is_last],
		   LETTERS_OF_ACTIONS[step->text ? step->mode : ACTION_REMOVE],
		   step->path, 0, step->text ?: "", 0);
	write_all(log->journal->fd, entry.data, entry.size);
}

/* Comes before the change, as the recorder may be killed in the middle of it. */
void undo_add(struct undo_log *log, const char *path, const char *text,
	      enum write_mode mode)
{
	if (!log)
		return;
	vec_push(&log->steps,
		 (struct undo_step){ xstrdup(path), text ? xstrdup(text) : NULL,
				     mode });
	if (log->journal && log->journal->path)
		write_to_journal(log, &log->steps.items[log->steps.count - 1]);
}

/* The change that was last announced has not been made. */
void undo_take_back(struct undo_log *log)
{
	struct undo_step *step;

	if (!log)
		return;
	step = &log->steps.items[--log->steps.count];
	if (log->journal && log->journal->path &&
	    ftruncate(log->journal->fd, step->journal_offset))
		warning("cannot shorten %s: %s", log->journal->path,
			strerror(errno));
	free(step->path);
	free(step->text);
}

static int try_step(const struct undo_step *step)
{
	if (step->text)
		return setting_write(step->path, step->text, step->mode);
	return rmdir(step->path) ? -errno : 0;
}

/* A step that meets EBUSY is tried again, as long as @tries lasts. */
static void undo_step(const struct undo_step *step, unsigned int *tries)
{
	int err;

	for (; (err = try_step(step)) == -EBUSY && *tries; --*tries)
		usleep(REPLAY_PAUSE_US);

	/* The file may have gone with its module. */
	if (!err || err == -ENOENT || err == -ENODEV)
		return;
	if (step->text)
		warning("cannot write '%s' back to %s: %s", step->text,
			step->path, strerror(-err));
	else
		warning("cannot remove %s: %s", step->path, strerror(-err));
}

static void undo_steps(struct undo_log *log, unsigned int tries)
{
	size_t i;

	for (i = log->steps.count; i--;)
		undo_step(&log->steps.items[i], &tries);
	undo_forget(log);
}

void undo_all(struct undo_log *log)
{
	undo_steps(log, 0);
}

/* Undoes the steps of a journal. Its last one may be cut short. */
void undo_replay(const struct buf *journal)
{
	const char *at = journal->data, *end = at + journal->size;
	struct undo_log logs[2] = {};

	while (end - at > 2) {
		const char *path = at + 2, *text = path + strlen(path) + 1;

		if (text >= end || text + strlen(text) == end)
			break;
		undo_add(&logs[at[0] == LETTERS_OF_LOGS[true]], path,
			 at[1] == LETTERS_OF_ACTIONS[ACTION_REMOVE] ? NULL :
								      text,
			 at[1] == LETTERS_OF_ACTIONS[WRITE_APPEND] ?
				 WRITE_APPEND :
				 WRITE_REPLACE);
		at = text + strlen(text) + 1;
	}
	undo_steps(&logs[false], REPLAY_TRIES);
	undo_steps(&logs[true], REPLAY_TRIES);
}

void undo_forget(struct undo_log *log)
{
	struct undo_step *step;

	vec_for_each(step, &log->steps) {
		free(step->path);
		free(step->text);
	}
	free(log->steps.items);
	memset(&log->steps, 0, sizeof(log->steps));
}

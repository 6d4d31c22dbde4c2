// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/file.h>

#include "ftrace/ftrace_enabled.h"
#include "ftrace/marks.h"
#include "ftrace/mount.h"
#include "ftrace/undo.h"
#include "util/io.h"
#include "util/log.h"

/*
 * A dying recorder's files close shortly after its locks are released. Until
 * then a step can fail with EBUSY, so it is retried.
 */
#define REPLAY_TRIES 250
#define REPLAY_PAUSE_US 20000

/*
 * In a journal, a step is: a letter for its log (indexed by is_last), a letter
 * for its action (write, append or delete), its path, a NUL, its text and a
 * NUL.
 */
#define LETTERS_OF_LOGS "fl"
#define LETTERS_OF_ACTIONS "wad"
#define ACTION_REMOVE 2

/*
 * Adds the file's value to @log. @log may be NULL if the file will be removed
 * anyway. Call this before a write: even one that fails may truncate the file.
 */
int setting_remember(struct undo_log *log, const char *path)
{
	struct buf old __autobuf = {};
	int err;

	if (!log)
		return 0;
	err = eaccess(path, W_OK) ? -errno : setting_read(path, &old);
	if (!err)
		undo_add(log, path, old.data, WRITE_REPLACE);
	return err;
}

int setting_change(struct undo_log *log, const char *path, const char *text)
{
	return setting_remember(log, path) ?:
		       setting_write(path, text, WRITE_REPLACE);
}

/*
 * Appends @text to the file. @undo_text is what must be appended later to
 * remove @text again, or NULL if no undo step is needed.
 */
int setting_append(struct undo_log *log, const char *path, const char *text,
		   const char *undo_text)
{
	int err;

	if (undo_text)
		undo_add(log, path, undo_text, WRITE_APPEND);
	err = setting_write(path, text, WRITE_APPEND);
	if (err && undo_text)
		undo_cancel_last(log);
	return err;
}

static void print_step(struct buf *out, const struct undo_log *log,
		       const struct undo_step *step, const char *path)
{
	buf_printf(out, "%c%c%s%c%s%c", LETTERS_OF_LOGS[log->is_last],
		   LETTERS_OF_ACTIONS[step->text ? step->mode : ACTION_REMOVE],
		   path, 0, step->text ?: "", 0);
}

static void write_to_journal(const struct undo_log *log, struct undo_step *step)
{
	struct buf entry __autobuf = {};

	step->journal_offset = lseek(log->journal->fd, 0, SEEK_END);
	print_step(&entry, log, step, step->path);
	write_all(log->journal->fd, entry.data, entry.size);
}

/*
 * Returns whether @path belongs to an instance that @log removes. The removal
 * is always the first step of such a log. Options do not count, because
 * instances may share them.
 */
static bool is_removed_with_instance(const struct undo_log *log,
				     const char *path)
{
	const struct undo_step *first = log->steps.items;

	return log->steps.count && !first->text &&
	       starts_with(path, first->path) && !strstr(path, "/options/");
}

/*
 * Copies a setting that removing the instance would not undo. After the first
 * such setting, all settings are copied, because their order matters.
 */
static void write_to_copy(const struct undo_log *log,
			  const struct undo_step *step)
{
	/*
	 * Store relative paths: the copy's reader may have tracefs mounted
	 * elsewhere.
	 */
	char *top __autofree = tracefs_path("%s", "");
	struct buf entry __autobuf = {};

	if (!step->text ||
	    (!log->copy->size && is_removed_with_instance(log, step->path)))
		return;
	print_step(&entry, log, step,
		   step->path +
			   (starts_with(step->path, top) ? strlen(top) : 0));
	log->copy->add(log->copy, &entry);
}

/*
 * Adds a step to @log, unless @log is NULL. Call this before making the change,
 * because the recorder may be killed while it makes the change.
 */
void undo_add(struct undo_log *log, const char *path, const char *text,
	      enum write_mode mode)
{
	struct undo_step step;

	if (!log)
		return;
	step = (struct undo_step){ xstrdup(path), text ? xstrdup(text) : NULL,
				   mode };
	/*
	 * Write the copy first. Creating the copy's instance adds a step to the
	 * journal, and undo_cancel_last() needs @step to be the journal's last.
	 */
	if (log->copy)
		write_to_copy(log, &step);
	if (log->journal && log->journal->path)
		write_to_journal(log, &step);
	vec_push(&log->steps, step);
}

/* Removes the last step from @log and from the journal, without running it. */
void undo_cancel_last(struct undo_log *log)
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
	if (streq(step->path, FTRACE_ENABLED_PATH))
		return ftrace_enabled_restore(step->text);
	if (step->text)
		return setting_write(step->path, step->text, step->mode);
	return rmdir(step->path) ? -errno : 0;
}

/*
 * Does not remove a locked instance: a recorder in another namespace may have
 * created a new instance with the same name.
 */
static int try_abandoned_step(const struct undo_step *step)
{
	int fd __autoclose =
		step->text ? -1 : mark_lock_dir(step->path, LOCK_EX | LOCK_NB);

	return fd == -EWOULDBLOCK ? -EBUSY : try_step(step);
}

/*
 * Appends @text to @path. If that is a step of @log, it is then dropped. It stays
 * in the journal, so it must be harmless to repeat.
 */
int undo_now(struct undo_log *log, const char *path, const char *text)
{
	int err = setting_write(path, text, WRITE_APPEND);
	size_t i;

	for (i = log->steps.count; !err && i--;) {
		struct undo_step *step = &log->steps.items[i];

		if (!streq(step->path, path) || !streq(step->text ?: "", text))
			continue;
		free(step->path);
		free(step->text);
		memmove(step, step + 1,
			(--log->steps.count - i) * sizeof(*step));
		break;
	}
	return err;
}

static void report(const struct undo_step *step, int err)
{
	/* The file or event may have disappeared because its module was unloaded. */
	if (!err || err == -ENOENT || err == -ENODEV)
		return;
	if (err == -EINVAL && streq(basename(step->path), "set_event"))
		return;
	if (step->text)
		warning("cannot write '%s' back to %s: %s", step->text,
			step->path, strerror(-err));
	else
		warning("cannot remove %s: %s", step->path, strerror(-err));
}

/*
 * Runs the steps of @log in reverse order, and empties it. Failures are
 * warnings.
 */
void undo_all(struct undo_log *log)
{
	size_t i;

	for (i = log->steps.count; i--;)
		report(&log->steps.items[i], try_step(&log->steps.items[i]));
	undo_forget(log);
}

/* Like undo_all(), but for the steps of a recorder that was killed. */
void undo_abandoned(struct undo_log *log)
{
	unsigned int tries = REPLAY_TRIES;
	size_t i;

	for (i = log->steps.count; i--;) {
		const struct undo_step *step = &log->steps.items[i];
		int err;

		for (; (err = try_abandoned_step(step)) == -EBUSY && tries;
		     tries--)
			usleep(REPLAY_PAUSE_US);
		report(step, err);
	}
	undo_forget(log);
}

/*
 * Returns the full path for a @path from a journal copy, or NULL if it is not
 * allowed. Root in a container can forge a copy, and must not be able to make the
 * host write to files outside tracefs.
 */
static char *resolve(const char *path)
{
	if (streq(path, FTRACE_ENABLED_PATH))
		return xstrdup(path);
	return !*path || strstr(path, "../") ? NULL : tracefs_path("%s", path);
}

/*
 * Parses @journal into @logs, which is indexed by is_last. An incomplete last
 * step is ignored.
 */
static void load(const struct buf *journal, bool is_copy,
		 struct undo_log logs[2])
{
	const char *at = journal->data, *end = at + journal->size;

	while (end - at > 2) {
		const char *name = at + 2, *text = name + strlen(name) + 1;
		bool removes = at[1] == LETTERS_OF_ACTIONS[ACTION_REMOVE];
		char *path __autofree = is_copy ? resolve(name) : xstrdup(name);

		if (text >= end || text + strlen(text) == end || !path ||
		    (removes && is_copy))
			break;
		undo_add(&logs[at[0] == LETTERS_OF_LOGS[true]], path,
			 removes ? NULL : text,
			 at[1] == LETTERS_OF_ACTIONS[WRITE_APPEND] ?
				 WRITE_APPEND :
				 WRITE_REPLACE);
		at = text + strlen(text) + 1;
	}
}

void undo_load_copy(const struct buf *copy, struct undo_log logs[2])
{
	load(copy, true, logs);
}

/* Lists the directories of the instances in which @log changes what is traced. */
static void list_changed_instances(const struct undo_log *log,
				   struct strings *paths)
{
	static const char *const files[] = { "/events/", "/set_event",
					     "/tracing_on", "/current_tracer" };
	const struct undo_step *step;
	size_t i;

	vec_for_each(step, &log->steps) {
		const char *end = NULL;
		char *path __autofree = NULL;

		for (i = 0; !end && i < ARRAY_SIZE(files); i++)
			end = strstr(step->path, files[i]);
		path = end ? xstrndup(step->path, end - step->path) : NULL;
		if (path && !strings_have(paths, path))
			strings_add(paths, path);
	}
}

/*
 * Undoes the steps in the text of a journal file. Returns false, and does nothing,
 * if another user now records in an instance that the steps would change.
 */
bool undo_replay(const struct buf *journal)
{
	const char *top = tracefs_mount_point();
	struct strings instances = {};
	struct undo_log logs[2] = {};
	int lock_fd __autoclose = -1;
	bool must_wait = false;
	char **path;

	load(journal, false, logs);
	list_changed_instances(&logs[false], &instances);
	/* Another user could otherwise take the top instance halfway through. */
	if (top && strings_have(&instances, top))
		lock_fd = mark_lock_dir(top, LOCK_EX | LOCK_NB);
	vec_for_each(path, &instances)
		must_wait |= mark_find_other_user(*path, NULL);
	strings_free(&instances);
	if (must_wait) {
		undo_forget(&logs[false]);
		undo_forget(&logs[true]);
	}
	undo_abandoned(&logs[false]);
	undo_abandoned(&logs[true]);
	return !must_wait;
}

/* Empties @log without running its steps. */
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

/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes kernel settings, and logs the steps that undo the changes. */
#ifndef RINGTAP_FTRACE_UNDO_H
#define RINGTAP_FTRACE_UNDO_H

#include <sys/types.h>

#include "ftrace/setting.h"

/**
 * struct journal - the journal of this process; see ftrace/journal.h
 * @path: the journal file; NULL if it could not be created
 * @fd: the open file, which stays locked until it is closed or the process
 *      exits
 * @guard: the guard process that waits for that lock, or 0
 */
struct journal {
	char *path;
	int fd;
	pid_t guard;
};

/**
 * struct undo_copy - a second place for steps; see ftrace/journal_copy.h
 * @add: stores steps, in the format of the journal
 * @size: the number of bytes stored so far
 */
struct undo_copy {
	void (*add)(struct undo_copy *copy, const struct buf *steps);
	u64 size;
};

struct undo_step {
	char *path;
	/* The text to write to @path, or NULL to remove the directory @path. */
	char *text;
	enum write_mode mode;
	off_t journal_offset;
};

/**
 * struct undo_log - the steps that undo a set of changes; empty if zeroed
 * @steps: the steps, in the order in which the changes were made
 * @journal: if set, each step is also written to this journal
 * @copy: if set, receives the steps that removing the instance does not cover
 * @is_last: a replay runs this log's steps after those of the other logs
 */
struct undo_log {
	VEC(struct undo_step) steps;
	const struct journal *journal;
	struct undo_copy *copy;
	bool is_last;
};

/* These return 0 or a negative errno. */
int setting_remember(struct undo_log *log, const char *path);
int setting_change(struct undo_log *log, const char *path, const char *text);
int setting_append(struct undo_log *log, const char *path, const char *text,
		   const char *undo_text);
int undo_now(struct undo_log *log, const char *path, const char *text);

void undo_add(struct undo_log *log, const char *path, const char *text,
	      enum write_mode mode);
void undo_cancel_last(struct undo_log *log);
void undo_all(struct undo_log *log);
void undo_forget(struct undo_log *log);
void undo_abandoned(struct undo_log *log);
bool undo_replay(const struct buf *journal);
void undo_load_copy(const struct buf *copy, struct undo_log logs[2]);

#endif /* RINGTAP_FTRACE_UNDO_H */

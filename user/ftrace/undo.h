/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes files of the kernel, and remembers how to change them back. */
#ifndef RINGTAP_FTRACE_UNDO_H
#define RINGTAP_FTRACE_UNDO_H

#include "ftrace/journal.h"
#include "ftrace/setting.h"

struct journal_copy;

struct undo_step {
	char *path;
	/* NULL to remove the directory at @path. */
	char *text;
	enum write_mode mode;
	off_t journal_offset;
};

/**
 * struct undo_log - all zeros is empty
 * @steps: in the order of the changes
 * @journal: gets each step, if set
 * @copy: gets the steps that removing an instance does not undo, if set
 * @is_last: in a replay, its steps come after those of the other logs
 */
struct undo_log {
	VEC(struct undo_step) steps;
	const struct journal *journal;
	struct journal_copy *copy;
	bool is_last;
};

/* These return a negative errno. */
int setting_change(struct undo_log *log, const char *path, const char *text);
int setting_append(struct undo_log *log, const char *path, const char *text,
		   const char *undo_text);

void undo_add(struct undo_log *log, const char *path, const char *text,
	      enum write_mode mode);
void undo_cancel_last(struct undo_log *log);
void undo_all(struct undo_log *log);
void undo_forget(struct undo_log *log);
void undo_abandoned(struct undo_log *log);
void undo_replay(const struct buf *journal);
void undo_load_copy(const struct buf *copy, struct undo_log logs[2]);

#endif /* RINGTAP_FTRACE_UNDO_H */

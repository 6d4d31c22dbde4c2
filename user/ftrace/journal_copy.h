/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When a container exits, its /run and the journal in it disappear. So a
 * recording keeps a copy of some journal steps in the kernel: those that
 * removing its instance would not undo. The copy is a series of raw markers in
 * a small instance that records nothing else. Only root makes a copy.
 */
#ifndef RINGTAP_FTRACE_JOURNAL_COPY_H
#define RINGTAP_FTRACE_JOURNAL_COPY_H

#include "ftrace/instance.h"

/**
 * struct journal_copy - the copy; its instance is created for the first step
 * @steps: what an undo log writes to; its @add must be journal_copy_add()
 * @log: removes @instance
 * @instance: holds the steps
 * @ring_size: the size of each CPU's ring buffer in @instance
 * @has_failed: a write has failed, so no more steps are copied
 */
struct journal_copy {
	struct undo_copy steps;
	struct undo_log log;
	struct instance instance;
	u64 ring_size;
	bool has_failed;
};

void journal_copy_add(struct undo_copy *to, const struct buf *steps);
void journal_copy_close(struct journal_copy *copy, bool keep);
void journal_copy_consume(const struct instance *instance, struct buf *steps);

#endif /* RINGTAP_FTRACE_JOURNAL_COPY_H */

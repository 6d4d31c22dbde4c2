/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A container takes its /run with it. So a recording that changes settings which
 * outlast its instance copies those steps of its journal into the kernel, as raw
 * markers in a small instance that records nothing else.
 */
#ifndef RINGTAP_FTRACE_JOURNAL_COPY_H
#define RINGTAP_FTRACE_JOURNAL_COPY_H

#include "ftrace/instance.h"

/**
 * struct journal_copy - has no instance until its first step
 * @log: removes the instance
 * @instance: holds the steps
 * @size: of the steps so far
 * @room: of each CPU's buffer
 * @has_failed: that has been said, and no more steps are copied
 */
struct journal_copy {
	struct undo_log log;
	struct instance instance;
	u64 size;
	u64 ring_size;
	bool has_failed;
};

void journal_copy_add(struct journal_copy *copy, const struct buf *steps);
void journal_copy_close(struct journal_copy *copy, bool keep);
void journal_copy_consume(const struct instance *instance, struct buf *steps);

#endif /* RINGTAP_FTRACE_JOURNAL_COPY_H */

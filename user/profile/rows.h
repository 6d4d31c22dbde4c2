/* SPDX-License-Identifier: GPL-2.0-only */
/* The results of a profile: a row of sums for each task, event and value. */
#ifndef RINGTAP_PROFILE_ROWS_H
#define RINGTAP_PROFILE_ROWS_H

#include "profile/call_tree.h"
#include "profile/stack.h"
#include "util/map.h"

/* The meaning of a row's value. The first two kinds are printed first. */
enum row_kind {
	ROW_STATE,
	ROW_WAKEUP,
	ROW_FUNCTION,
	ROW_SYSCALL,
	ROW_SOFTIRQ,
	ROW_NUMBER,
};

/**
 * struct row_source - the events that go into some rows
 * @class: the event that is counted, or that starts the intervals
 * @kind: the meaning of the rows' values
 * @index: tells apart the sources that have the same @class
 */
struct row_source {
	const struct event_class *class;
	enum row_kind kind;
	u32 index;
};

/* An event that is only counted has a duration of 0. */
struct profile_row {
	struct row_source source;
	u64 value;
	struct times times;
	struct call_node stacks;
};

/* The rows of a task, a CPU or the whole system. A zeroed struct has none. */
struct profile_rows {
	VEC(struct profile_row *) list;
	struct map index;
};

struct profile_row *rows_get(struct profile_rows *rows,
			     struct row_source source, u64 value);
void row_add_stack(struct profile_row *row, const struct kernel_stack *stack,
		   struct times times);
void rows_merge(struct profile_rows *sum, const struct profile_rows *more);
void rows_free(struct profile_rows *rows);

#endif /* RINGTAP_PROFILE_ROWS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the events of a profile, and gives each stack to the event before it. */
#ifndef RINGTAP_PROFILE_INTERVALS_H
#define RINGTAP_PROFILE_INTERVALS_H

#include "profile/rows.h"

/**
 * struct interval_key - what the start and the end of an interval have in common
 * @rows: the rows of the task or CPU that it belongs to
 * @source: see &row_source.index
 * @match: the value by which the two events are matched
 */
struct interval_key {
	struct profile_rows *rows;
	u32 source;
	u64 match;
};

struct intervals;

struct intervals *intervals_open(void);
void intervals_start(struct intervals *intervals, const struct event *event,
		     struct interval_key key, enum row_kind kind, u64 value,
		     bool is_pinned);
void intervals_end(struct intervals *intervals, const struct event *event,
		   struct interval_key key);
void intervals_count(struct intervals *intervals, const struct event *event,
		     struct profile_row *row);
void intervals_lose(struct intervals *intervals, u32 cpu);

void intervals_expect_no_stack(struct intervals *intervals, u32 cpu);
bool intervals_expect_stack(const struct intervals *intervals,
			    const struct event *event);
void intervals_add_stack(struct intervals *intervals, u32 cpu,
			 struct kernel_stack stack, u64 time);
void intervals_close(struct intervals *intervals);

#endif /* RINGTAP_PROFILE_INTERVALS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices the losses that a ring's counters do not show. A cleared ring that was
 * never read looks untouched, a ring refuses events in silence while it is resized,
 * and some events never reach it.
 */
#ifndef RINGTAP_FTRACE_INSTANCE_WATCH_H
#define RINGTAP_FTRACE_INSTANCE_WATCH_H

#include "ftrace/setup.h"

struct instance_watch;

/* The module reads the ring. */
#define INSTANCE_WATCH_MODULE (1u << 0)
/* The ring's reader does not count what was read before it came as lost. */
#define INSTANCE_WATCH_MAY_READ (1u << 1)
/* The recording stays for long, and leaves trace_printk() to others. */
#define INSTANCE_WATCH_FLIGHT (1u << 2)

/**
 * struct instance_watch_findings - for the summary
 * @lost: events whose count is known, but not their CPU; the trace has gaps for them
 * @printks: those of them that trace_printk() wrote to the top instance
 * @was_cleared: the trace has gaps for another reason too
 * @lacked_hooks: it has gaps as kernel.ftrace_enabled was 0
 * @limit: says what could have been lost unseen, or is NULL; the caller frees it
 */
struct instance_watch_findings {
	u64 lost;
	u64 printks;
	bool was_cleared;
	bool lacked_hooks;
	char *limit;
};

struct instance_watch *instance_watch_open(const struct ftrace *ftrace,
					   const struct trace *trace,
					   unsigned int flags);
void instance_watch_start(struct instance_watch *watch);
int instance_watch_fd(const struct instance_watch *watch);
bool instance_watch_has_gap(struct instance_watch *watch, u64 *seen);
void instance_watch_check(struct instance_watch *watch);
void instance_watch_check_all(struct instance_watch *watch);
void instance_watch_stop(struct instance_watch *watch);
u64 instance_watch_own_events(const struct instance_watch *watch);
struct instance_watch_findings instance_watch_findings(
	const struct instance_watch *watch);
void instance_watch_release(struct instance_watch *watch);
void instance_watch_close(struct instance_watch *watch);

#endif /* RINGTAP_FTRACE_INSTANCE_WATCH_H */

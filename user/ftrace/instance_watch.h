/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Detects the lost events that a ring buffer's counters do not show:
 *
 * - A ring that is cleared before its first read looks as if it were unused.
 * - A ring drops events without counting them while it is resized.
 * - Some events, such as the misses of a kprobe, never reach the ring.
 */
#ifndef RINGTAP_FTRACE_INSTANCE_WATCH_H
#define RINGTAP_FTRACE_INSTANCE_WATCH_H

#include "ftrace/setup.h"

struct instance_watch;

/* The module reads the ring. */
#define INSTANCE_WATCH_MODULE (1u << 0)
/*
 * The ring's reader ignores events consumed before it started, so the watch may
 * consume an event of its own. See resets_prepare().
 */
#define INSTANCE_WATCH_MAY_READ (1u << 1)
/*
 * The recording is a flight recorder. It runs for a long time, so it does not
 * redirect trace_printk(), and it defers its warnings.
 */
#define INSTANCE_WATCH_FLIGHT (1u << 2)

/**
 * struct instance_watch_findings - the results, for the recording's summary
 * @lost: lost events whose number is known but whose CPU is not; the trace
 *        shows them as gaps
 * @printks: how many of @lost are trace_printk() lines in the top instance
 * @was_cleared: the trace has gaps because the ring was cleared or changed
 * @lacked_hooks: the trace has gaps because kernel.ftrace_enabled was 0
 * @limit: a message about losses that could not be detected, or NULL; the
 *         caller frees it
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
u64 instance_watch_count_restores(struct instance_watch *watch);
void instance_watch_check(struct instance_watch *watch);
void instance_watch_check_all(struct instance_watch *watch);
void instance_watch_stop(struct instance_watch *watch);
u64 instance_watch_own_events(const struct instance_watch *watch);
struct instance_watch_findings instance_watch_findings(
	const struct instance_watch *watch);
void instance_watch_release(struct instance_watch *watch);
void instance_watch_close(struct instance_watch *watch);

#endif /* RINGTAP_FTRACE_INSTANCE_WATCH_H */

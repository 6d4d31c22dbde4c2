/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices the losses that a ring's counters do not show. A cleared ring that was
 * never read looks untouched, a ring refuses events in silence while it is resized,
 * and some events never reach it.
 */
#ifndef RINGTAP_FTRACE_SENTRY_H
#define RINGTAP_FTRACE_SENTRY_H

#include "ftrace/setup.h"

struct sentry;

/* The module reads the ring. */
#define SENTRY_MODULE (1u << 0)
/* The ring's reader does not count what was read before it came as lost. */
#define SENTRY_MAY_READ (1u << 1)
/* The recording stays for long, and leaves trace_printk() to others. */
#define SENTRY_FLIGHT (1u << 2)

/**
 * struct sentry_findings - for the summary
 * @lost: events whose count is known, but not their CPU; the trace has gaps for them
 * @printks: those of them that trace_printk() wrote to the top instance
 * @was_cleared: the trace has gaps for another reason too
 * @lacked_hooks: it has gaps as kernel.ftrace_enabled was 0
 * @limit: says what could have been lost unseen, or is NULL; the caller frees it
 */
struct sentry_findings {
	u64 lost;
	u64 printks;
	bool was_cleared;
	bool lacked_hooks;
	char *limit;
};

struct sentry *sentry_post(const struct ftrace *ftrace,
			   const struct trace *trace, unsigned int flags);
void sentry_start(struct sentry *sentry);
int sentry_fd(const struct sentry *sentry);
bool sentry_has_news(struct sentry *sentry, u64 *seen);
void sentry_look(struct sentry *sentry);
void sentry_inspect(struct sentry *sentry);
void sentry_stop(struct sentry *sentry);
u64 sentry_own_events(const struct sentry *sentry);
struct sentry_findings sentry_findings(const struct sentry *sentry);
void sentry_recall(struct sentry *sentry);
void sentry_dismiss(struct sentry *sentry);

#endif /* RINGTAP_FTRACE_SENTRY_H */

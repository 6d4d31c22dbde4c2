/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices when another program writes to the recording's instance in a way that
 * costs events. ftrace counts none of those: a cleared ring that was never read
 * looks untouched, and a ring refuses events in silence while it is resized.
 */
#ifndef RINGTAP_FTRACE_SENTRY_H
#define RINGTAP_FTRACE_SENTRY_H

#include "ftrace/instance.h"
#include "trace/trace.h"

struct sentry;

struct sentry *sentry_post(const struct instance *instance,
			   const struct trace *trace);
int sentry_fd(const struct sentry *sentry);
bool sentry_has_news(struct sentry *sentry, u64 *seen);
void sentry_recall(struct sentry *sentry);
void sentry_dismiss(struct sentry *sentry);

#endif /* RINGTAP_FTRACE_SENTRY_H */

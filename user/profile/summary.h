/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads events into a profile or a histogram, with one for each ftrace instance. */
#ifndef RINGTAP_PROFILE_SUMMARY_H
#define RINGTAP_PROFILE_SUMMARY_H

#include "analysis/common/tasks.h"
#include "report/selection.h"

/**
 * struct summary_kind - a way to sum up the events of one instance
 * @open: returns a new summary; @first is the first item of the instance
 * @add: takes each event and each loss, in time order
 * @print: adds the text to @out
 * @close: frees the summary
 */
struct summary_kind {
	void *(*open)(void *settings, struct event_reader *reader,
		      const struct event *first);
	void (*add)(void *summary, const struct event *event);
	void (*print)(void *summary, struct buf *out);
	void (*close)(void *summary);
};

struct task_keys sched_task_keys(struct event_reader *reader,
				 const char *prefix);
int summary_check_trace(const struct trace *trace);
int summarize(const struct summary_kind *kind, void *settings,
	      struct event_reader *reader, struct selector *selector,
	      struct buf *out);

#endif /* RINGTAP_PROFILE_SUMMARY_H */

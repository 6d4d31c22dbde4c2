/* SPDX-License-Identifier: GPL-2.0-only */
/* Detects the waits of --snapshot-on-latency during a recording. */
#ifndef RINGTAP_RECORD_LATENCY_TRIGGER_H
#define RINGTAP_RECORD_LATENCY_TRIGGER_H

#include "record/latency_watch.h"
#include "record/session.h"
#include "util/units.h"

/*
 * How often latency_trigger_take() should be called. The daemon does not wait
 * for the events, because it would then be woken together with the watched
 * task, and would add to the wait that it measures.
 */
#define LATENCY_CHECK_NS (50 * NS_PER_MS)

/**
 * struct latency_trigger - the state of --snapshot-on-latency; zeroed if unused
 * @session: the recording; not owned
 * @sched: gives the events of the watched tasks
 * @watch: finds the long waits in them
 * @nr_lost_at_warning: &sched_instance.nr_lost at the last warning about it
 * @longest_late: the longest wait so far that exceeded its limit
 */
struct latency_trigger {
	const struct session *session;
	struct sched_instance sched;
	struct latency_watch watch;
	u64 nr_lost_at_warning;
	struct task_wait longest_late;
};

/**
 * struct late_waits - the waits that exceeded their limits
 * @count: the number of them
 * @longest: the longest during which tracing was on; all zeros if there is none
 */
struct late_waits {
	u64 count;
	struct task_wait longest;
};

int latency_trigger_check_pids(const struct latency_limits *limits);
int latency_trigger_open(struct latency_trigger *trigger,
			 const struct session *session);
struct late_waits latency_trigger_take(struct latency_trigger *trigger);
void latency_trigger_close(struct latency_trigger *trigger);

#endif /* RINGTAP_RECORD_LATENCY_TRIGGER_H */

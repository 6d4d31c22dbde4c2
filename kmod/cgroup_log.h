/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CGROUP_LOG_H
#define RINGTAP_CGROUP_LOG_H

#include <linux/ring_buffer.h>

/**
 * struct ringtap_cgroup_change - a change of the cgroup that runs on a CPU
 * @time: when it happened, on the ring's clock
 * @id: the cgroup from then on
 * @prev_id: the cgroup of @prev_tid
 * @prev_tid: the task that is leaving the CPU, or -1. It raises a few more
 *            events before it is gone.
 */
struct ringtap_cgroup_change {
	u64 time;
	u64 id;
	u64 prev_id;
	pid_t prev_tid;
};

/**
 * struct ringtap_cgroup_log - the changes on one CPU
 * @changes: a circular array, whose oldest entries are overwritten
 * @size: length of @changes; a power of two
 * @head: number of changes so far. Only the log's CPU writes it.
 * @nr_events: number of events that the ring had accepted at the last change
 * @cursor: the reader's position. The lock of the CPU's stream protects it.
 */
struct ringtap_cgroup_log {
	struct ringtap_cgroup_change *changes;
	unsigned long size;
	unsigned long head;
	unsigned long nr_events;
	unsigned long cursor;
};

int ringtap_cgroup_log_allocate(struct ringtap_cgroup_log *log,
				size_t ring_size, int cpu);
void ringtap_cgroup_log_free(struct ringtap_cgroup_log *log);
bool ringtap_cgroup_log_has(const struct ringtap_cgroup_log *log, pid_t tid,
			    u64 id);
void ringtap_cgroup_log_add(struct ringtap_cgroup_log *log,
			    struct trace_buffer *buffer,
			    struct ringtap_cgroup_change change);
u64 ringtap_cgroup_log_find(struct ringtap_cgroup_log *log, pid_t tid, u64 time);

#endif /* RINGTAP_CGROUP_LOG_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CGROUP_WATCH_H
#define RINGTAP_CGROUP_WATCH_H

#include <linux/cgroup.h>

#include "instance.h"

struct ringtap_cgroup_cpu;

/**
 * struct ringtap_cgroup_watch - a recording's interest in cgroups
 * @cgroup: a reference on the cgroup to record; NULL if all tasks are recorded
 * @instance: the recording's instance
 * @cpus: the state of each CPU's ring
 * @limits_ring: the ring is to accept only the events of @cgroup
 * @wants_log: the ring lane is to add the cgroup's id to some events
 * @has_log: each CPU has its log for that
 * @is_running: the probes that follow the scheduler are registered
 */
struct ringtap_cgroup_watch {
	struct cgroup *cgroup;
	const struct ringtap_instance *instance;
	struct ringtap_cgroup_cpu __percpu *cpus;
	bool limits_ring;
	bool wants_log;
	bool has_log;
	bool is_running;
};

int ringtap_cgroup_watch_init(struct ringtap_cgroup_watch *watch,
			      const struct ringtap_instance *instance);
int ringtap_cgroup_watch_limit(struct ringtap_cgroup_watch *watch,
			       const struct ringtap_cgroup *request);
int ringtap_cgroup_watch_start(struct ringtap_cgroup_watch *watch);
void ringtap_cgroup_watch_stop(struct ringtap_cgroup_watch *watch);
u64 ringtap_cgroup_watch_find(void *data, u32 cpu, u32 tid, u64 time);
void ringtap_cgroup_watch_destroy(struct ringtap_cgroup_watch *watch);

#ifdef CONFIG_CGROUPS

/*
 * Preemption must be disabled, which keeps the result alive. lockdep does not
 * see how a probe does that, so task_dfl_cgroup() would give false warnings.
 */
static __always_inline struct cgroup *
ringtap_cgroup_of(const struct task_struct *task)
{
	return rcu_dereference_raw(task->cgroups)->dfl_cgrp;
}

/* Returns true if @task is in @cgroup or below it. */
static __always_inline bool ringtap_cgroup_has(struct cgroup *cgroup,
					       const struct task_struct *task)
{
	return cgroup_is_descendant(ringtap_cgroup_of(task), cgroup);
}

static inline u64 ringtap_cgroup_id(const struct task_struct *task)
{
	return cgroup_id(ringtap_cgroup_of(task));
}

#else

static inline bool ringtap_cgroup_has(struct cgroup *cgroup,
				      const struct task_struct *task)
{
	return true;
}

static inline u64 ringtap_cgroup_id(const struct task_struct *task)
{
	return 0;
}

#endif

#endif /* RINGTAP_CGROUP_WATCH_H */

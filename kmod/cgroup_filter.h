/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CGROUP_FILTER_H
#define RINGTAP_CGROUP_FILTER_H

#include <linux/cgroup.h>

#include "instance.h"

struct ringtap_cgroup_cpu;

/**
 * struct ringtap_cgroup_filter - limits a recording to the tasks of a cgroup
 * @cgroup: a reference on the cgroup; NULL if all tasks are recorded
 * @instance: the instance whose ring is limited
 * @cpus: the state of each CPU's ring; NULL unless the ring is to be limited
 * @is_running: the probes that follow the scheduler are registered
 */
struct ringtap_cgroup_filter {
	struct cgroup *cgroup;
	const struct ringtap_instance *instance;
	struct ringtap_cgroup_cpu __percpu *cpus;
	bool is_running;
};

int ringtap_cgroup_filter_set(struct ringtap_cgroup_filter *filter,
			      const struct ringtap_instance *instance,
			      const struct ringtap_cgroup *request);
int ringtap_cgroup_filter_start(struct ringtap_cgroup_filter *filter);
void ringtap_cgroup_filter_stop(struct ringtap_cgroup_filter *filter);
void ringtap_cgroup_filter_destroy(struct ringtap_cgroup_filter *filter);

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

#endif /* RINGTAP_CGROUP_FILTER_H */

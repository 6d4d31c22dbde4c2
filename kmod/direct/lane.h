/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_LANE_H
#define RINGTAP_DIRECT_LANE_H

#include <linux/list.h>

#include "../instance.h"
#include "../stream.h"

struct ringtap_direct_cpu;
struct ringtap_function_tracer;
struct ringtap_syscall_table;

/**
 * struct ringtap_direct - the direct lane of a recording
 * @lane: its relay buffers
 * @cpus: each CPU's stream and scratch memory
 * @instance: has the clock and the pid filter
 * @events: the registered probes
 * @syscalls: dispatch the entries and the exits of system calls; may be NULL
 * @functions: the function tracer; may be NULL
 * @flags: RINGTAP_SETUP_*
 * @context: RINGTAP_CONTEXT_* bits
 * @own_tgid: the recorder's process
 * @user_bytes: how much user memory the events that are added next keep
 * @has_user_bytes: the recorder has said that
 */
struct ringtap_direct {
	struct ringtap_lane lane;
	struct ringtap_direct_cpu __percpu *cpus;
	const struct ringtap_instance *instance;
	struct list_head events;
	struct ringtap_syscall_table *syscalls[2];
	struct ringtap_function_tracer *functions;
	u32 flags;
	u32 context;
	pid_t own_tgid;
	u32 user_bytes;
	bool has_user_bytes;
};

void ringtap_direct_global_init(void);
int ringtap_direct_init(struct ringtap_direct *direct,
			const struct ringtap_instance *instance,
			const struct ringtap_setup *setup,
			const struct cpumask *cpus);
int ringtap_direct_add_event(struct ringtap_direct *direct,
			     const struct ringtap_event *request,
			     struct ringtap_plan *plan);
int ringtap_direct_start(struct ringtap_direct *direct);
void ringtap_direct_disable(struct ringtap_direct *direct);
void ringtap_direct_end_packets(struct ringtap_direct *direct);
void ringtap_direct_unregister(struct ringtap_direct *direct);
void ringtap_direct_destroy(struct ringtap_direct *direct);

#endif /* RINGTAP_DIRECT_LANE_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_STATE_H
#define RINGTAP_DIRECT_STATE_H

#include <linux/list.h>

#include "../instance.h"
#include "../stream.h"

struct ringtap_direct_cpu;
struct ringtap_direct_event;
struct ringtap_function_tracer;
struct ringtap_graph_tracer;
struct ringtap_syscall_table;

/**
 * struct ringtap_direct - the direct lane of a recording
 * @lane: the relay channel and its streams
 * @cpus: each CPU's stream and scratch memory
 * @unused_cpus: like @cpus, but always off; see &ringtap_direct_event.inline_cpus
 * @instance: the ftrace instance that provides the clock and the pid filter
 * @events: list of the attached &struct ringtap_direct_event. The monitor's
 *          module_lock protects it.
 * @detached: events whose probes are unregistered, but may still be running
 * @kernel_stack: the event that carries kernel stacks; NULL until it is added
 * @user_stack: the same for user stacks
 * @syscalls: dispatch tables for system call entry (0) and exit (1); each is
 *            NULL until it has an event
 * @functions: the function tracer; may be NULL
 * @graph: the function graph tracer; may be NULL
 * @cgroup: limits the events that are added afterwards to this cgroup; may be
 *          NULL. The recording holds the reference.
 * @flags: RINGTAP_SETUP_*
 * @context: one bit for each &enum ringtap_context_item to record
 * @own_tgid: process id of the recorder
 * @user_bytes: how many bytes of user memory to keep for each system call
 *              argument; applies to the events that are added afterwards
 * @has_user_bytes: the recorder has set @user_bytes
 * @is_on: the lane has been started and not yet disabled
 * @follows_ring: the lane records only while the instance's ring is on
 */
struct ringtap_direct {
	struct ringtap_lane lane;
	struct ringtap_direct_cpu __percpu *cpus;
	struct ringtap_direct_cpu __percpu *unused_cpus;
	const struct ringtap_instance *instance;
	struct list_head events;
	struct list_head detached;
	const struct ringtap_direct_event *kernel_stack;
	const struct ringtap_direct_event *user_stack;
	struct ringtap_syscall_table *syscalls[2];
	struct ringtap_function_tracer *functions;
	struct ringtap_graph_tracer *graph;
	struct cgroup *cgroup;
	u32 flags;
	u32 context;
	pid_t own_tgid;
	u32 user_bytes;
	bool has_user_bytes;
	bool is_on;
	bool follows_ring;
};

#endif /* RINGTAP_DIRECT_STATE_H */

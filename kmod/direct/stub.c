// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replaces the rest of direct/ on kernels without include/trace/stages, which is
 * needed to generate probes. The lane still has streams, but refuses every event.
 */
#include "function.h"
#include "graph.h"
#include "lane.h"

int ringtap_direct_init(struct ringtap_direct *direct,
			const struct ringtap_instance *instance,
			const struct ringtap_setup *setup,
			const struct cpumask *cpus)
{
	struct ringtap_stream __percpu *streams =
		alloc_percpu(struct ringtap_stream);

	if (!streams)
		return -ENOMEM;
	ringtap_lane_init(&direct->lane, streams, RINGTAP_LANE_DIRECT,
			  setup->uuid);
	return 0;
}

void ringtap_direct_destroy(struct ringtap_direct *direct)
{
	ringtap_lane_free(&direct->lane);
	free_percpu(direct->lane.streams);
}

int ringtap_direct_add_event(struct ringtap_direct *direct,
			     const struct ringtap_event *request,
			     struct ringtap_plan *plan)
{
	return RINGTAP_REFUSAL_OLD_KERNEL;
}

struct trace_event_file *ringtap_direct_find_file(struct ringtap_direct *direct,
						  u32 id)
{
	return NULL;
}

int ringtap_direct_change_event(struct ringtap_direct *direct, u32 id, u32 flags)
{
	return -ENOENT;
}

int ringtap_direct_remove_event(struct ringtap_direct *direct, u32 id)
{
	return -ENOENT;
}

void ringtap_direct_follow_ring(struct ringtap_direct *direct, bool follows)
{
}

int ringtap_function_add_pattern(struct ringtap_direct *direct, char *pattern,
				 bool hide)
{
	return -EOPNOTSUPP;
}

void __init ringtap_direct_global_init(void)
{
}

bool ringtap_direct_has_probes(void)
{
	return false;
}

int ringtap_direct_start(struct ringtap_direct *direct)
{
	return 0;
}

void ringtap_direct_disable(struct ringtap_direct *direct)
{
}

void ringtap_direct_end_packets(struct ringtap_direct *direct)
{
}

void ringtap_direct_remove_module(struct ringtap_direct *direct,
				  const struct module *mod)
{
}

int ringtap_graph_add(struct ringtap_direct *direct, unsigned long *addresses,
		      u32 count)
{
	return -EOPNOTSUPP;
}

void ringtap_direct_unregister(struct ringtap_direct *direct)
{
}

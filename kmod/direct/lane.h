/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_LANE_H
#define RINGTAP_DIRECT_LANE_H

#include "state.h"

/* Only a general probe can record an event with one of these flags. */
#define GENERAL_PROBE_FLAGS                                  \
	(RINGTAP_EVENT_FILTER | RINGTAP_EVENT_KERNEL_STACK | \
	 RINGTAP_EVENT_USER_STACK | RINGTAP_EVENT_FILTER_STACK)

void ringtap_direct_global_init(void);
bool ringtap_direct_has_probes(void);
int ringtap_direct_init(struct ringtap_direct *direct,
			const struct ringtap_instance *instance,
			const struct ringtap_setup *setup,
			const struct cpumask *cpus);
int ringtap_direct_add_event(struct ringtap_direct *direct,
			     const struct ringtap_event *request,
			     struct ringtap_plan *plan);
struct trace_event_file *ringtap_direct_find_file(struct ringtap_direct *direct,
						  u32 id);
int ringtap_direct_change_event(struct ringtap_direct *direct, u32 id,
				u32 flags);
int ringtap_direct_remove_event(struct ringtap_direct *direct, u32 id);
void ringtap_direct_follow_ring(struct ringtap_direct *direct, bool follows);
int ringtap_direct_start(struct ringtap_direct *direct);
void ringtap_direct_disable(struct ringtap_direct *direct);
void ringtap_direct_end_packets(struct ringtap_direct *direct);
void ringtap_direct_remove_module(struct ringtap_direct *direct,
				  const struct module *mod);
void ringtap_direct_unregister(struct ringtap_direct *direct);
void ringtap_direct_destroy(struct ringtap_direct *direct);

#endif /* RINGTAP_DIRECT_LANE_H */

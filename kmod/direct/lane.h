/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_LANE_H
#define RINGTAP_DIRECT_LANE_H

#include "state.h"

void ringtap_direct_global_init(void);
bool ringtap_direct_has_probes(void);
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
void ringtap_direct_remove_module(struct ringtap_direct *direct,
				  const struct module *mod);
void ringtap_direct_unregister(struct ringtap_direct *direct);
void ringtap_direct_destroy(struct ringtap_direct *direct);

#endif /* RINGTAP_DIRECT_LANE_H */

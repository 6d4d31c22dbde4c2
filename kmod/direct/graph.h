/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_GRAPH_H
#define RINGTAP_DIRECT_GRAPH_H

#include <linux/types.h>

struct ringtap_direct;
struct ringtap_direct_source;

extern const struct ringtap_direct_source ringtap_graph_entry_source;
extern const struct ringtap_direct_source ringtap_graph_exit_source;

int ringtap_graph_add(struct ringtap_direct *direct, unsigned long *addresses,
		      u32 count);
void ringtap_graph_start(struct ringtap_direct *direct);
void ringtap_graph_stop(struct ringtap_direct *direct);
void ringtap_graph_count_missed(struct ringtap_direct *direct);

#endif /* RINGTAP_DIRECT_GRAPH_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which parts share a clock, and how the others are compared with it. */
#ifndef RINGTAP_MERGE_CLOCKS_H
#define RINGTAP_MERGE_CLOCKS_H

#include "merge/state.h"

struct machine *machine_find(struct merge *merge, const struct part *part,
			     const struct trace_clock *clock);
int merge_choose_clock(struct merge *merge);

#endif /* RINGTAP_MERGE_CLOCKS_H */

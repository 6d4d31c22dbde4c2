/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the lane of the tracer (-p), and tells the direct lane its functions. */
#ifndef RINGTAP_RECORD_LANE_TRACER_H
#define RINGTAP_RECORD_LANE_TRACER_H

#include "record/lanes_state.h"

int lane_tracer_assign(struct lanes *lanes);
int lane_tracer_hook(struct lanes *lanes);
void lane_tracer_forget_hooks(struct lanes *lanes);

#endif /* RINGTAP_RECORD_LANE_TRACER_H */

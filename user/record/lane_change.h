/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Carries out a plan on the lanes of a running recording. An event that stays on
 * keeps its lane and its probe, so none of its hits is lost or recorded twice. On
 * the direct lane it is disabled in ftrace, which still fires its triggers.
 */
#ifndef RINGTAP_RECORD_LANE_CHANGE_H
#define RINGTAP_RECORD_LANE_CHANGE_H

#include "record/lane_plan.h"

bool lanes_place_plan(struct lanes *lanes, struct lane_plan *plan);
int lanes_apply_plan(struct lanes *lanes, const struct lane_plan *plan);

#endif /* RINGTAP_RECORD_LANE_CHANGE_H */

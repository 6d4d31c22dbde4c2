/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which instances of the parts become one instance of the merged trace. */
#ifndef RINGTAP_MERGE_INSTANCES_H
#define RINGTAP_MERGE_INSTANCES_H

#include "merge/state.h"

int merge_choose_instances(struct merge *merge);
bool merge_has_complementary_parts(const struct merge *merge);

#endif /* RINGTAP_MERGE_INSTANCES_H */

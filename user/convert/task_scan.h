/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trace.dat has neither a list of the tasks at its start nor thread groups.
 * Both take a look at all its CPUs before the first event can be converted.
 */
#ifndef RINGTAP_CONVERT_TASK_SCAN_H
#define RINGTAP_CONVERT_TASK_SCAN_H

#include "model/input.h"

int task_scan(struct input *first_reading, struct trace *trace, u64 start);

#endif /* RINGTAP_CONVERT_TASK_SCAN_H */

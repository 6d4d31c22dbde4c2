/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trace.dat has neither a list of the tasks at its start nor their thread
 * groups. Finding them takes a pass over all CPUs, before the first event can
 * be converted.
 */
#ifndef RINGTAP_CONVERT_TASK_SCAN_H
#define RINGTAP_CONVERT_TASK_SCAN_H

#include "model/input.h"

int task_scan(struct input *first_pass, struct trace *trace, u64 start);

#endif /* RINGTAP_CONVERT_TASK_SCAN_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts how often an event fires, even if its record is too large for the
 * ring.
 */
#ifndef RINGTAP_FTRACE_HIT_COUNTS_H
#define RINGTAP_FTRACE_HIT_COUNTS_H

#include "ftrace/instance.h"

bool hit_count_is_possible(const struct instance *instance, const char *system);
int hit_count_start(const struct instance *instance, const char *event);
bool hit_count_read(const struct instance *instance, const char *event,
		    u64 *hits);

#endif /* RINGTAP_FTRACE_HIT_COUNTS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the module which lane an event would take. */
#ifndef RINGTAP_SOURCE_LIVE_LANE_QUERY_H
#define RINGTAP_SOURCE_LIVE_LANE_QUERY_H

#include "util/mem.h"

/* Returns a file descriptor, or -1 in silence if the module cannot be had. */
int lane_query_open(void);
enum ringtap_lane_id lane_query(int fd, const char *system, const char *name);

#endif /* RINGTAP_SOURCE_LIVE_LANE_QUERY_H */

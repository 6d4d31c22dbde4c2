/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the module which lane an event would take. */
#ifndef RINGTAP_CAPTURE_LANE_QUERY_H
#define RINGTAP_CAPTURE_LANE_QUERY_H

#include "util/mem.h"

/**
 * struct lane_query - a recording that is used only for queries
 * @fd: the module's device; -1 if the module is not available
 * @flags: the RINGTAP_EVENT_* flags for each query
 */
struct lane_query {
	int fd;
	u32 flags;
};

void lane_query_open(struct lane_query *query);
int lane_query_ask(const struct lane_query *query, const char *system,
		   const char *name);
void lane_query_close(struct lane_query *query);

#endif /* RINGTAP_CAPTURE_LANE_QUERY_H */

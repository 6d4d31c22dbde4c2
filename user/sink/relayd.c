// SPDX-License-Identifier: GPL-2.0-only
/* Sends a CTF trace to an lttng-relayd. */
#include "sink/relayd.h"
#include "util/log.h"

struct store *relayd_store_open(const char *url, const char *name, u64 live_ns)
{
	log_error(
		0,
		"cannot send to %s: this ringtap does not speak to an lttng-relayd yet",
		url);
	return NULL;
}

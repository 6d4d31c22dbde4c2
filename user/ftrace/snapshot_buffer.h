/* SPDX-License-Identifier: GPL-2.0-only */
/* The second buffer of an ftrace instance, which a snapshot swaps with the first. */
#ifndef RINGTAP_FTRACE_SNAPSHOT_BUFFER_H
#define RINGTAP_FTRACE_SNAPSHOT_BUFFER_H

#include "ftrace/instance.h"

#define SNAPSHOT_FILE "snapshot"

/* The values are those that the file takes. */
enum snapshot_change {
	SNAPSHOT_FREE,
	SNAPSHOT_TAKE,
	SNAPSHOT_EMPTY,
};

int snapshot_buffer_check(const struct instance *instance);
int snapshot_buffer_change(const char *name, u32 cpu,
			   enum snapshot_change change);
int snapshot_buffer_borrow(const struct instance *instance);

#endif /* RINGTAP_FTRACE_SNAPSHOT_BUFFER_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the events that a buffer holds, in the kernel's text format. */
#ifndef RINGTAP_CMD_SHOW_EVENTS_H
#define RINGTAP_CMD_SHOW_EVENTS_H

#include "cmd/buffers.h"

enum show_source {
	SHOW_TRACE,
	SHOW_SNAPSHOT,
	/* Consumes the events, and waits for more. */
	SHOW_PIPE,
};

/* @cpu may be ALL_CPUS. @names_file is -f. */
struct show_options {
	enum show_source source;
	u32 cpu;
	bool names_file;
};

int show_events(const struct buffer *buffer,
		const struct show_options *options);

#endif /* RINGTAP_CMD_SHOW_EVENTS_H */

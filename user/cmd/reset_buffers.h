/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of trace-cmd's `reset`, which reset the instances that they name. */
#ifndef RINGTAP_CMD_RESET_BUFFERS_H
#define RINGTAP_CMD_RESET_BUFFERS_H

#include "cmd/buffers.h"

/**
 * struct reset_step - one -B, -a or -t, with the options after it
 * @instance: as -B takes it; NULL for -a
 * @buffer_size: the argument of -b, or 0
 * @deletes: -d was given
 */
struct reset_step {
	const char *instance;
	u64 buffer_size;
	bool deletes;
};

/* @kept_kinds has the dynamic events of -k. */
struct reset_steps {
	struct reset_step *items;
	size_t count;
	u32 kept_kinds;
};

extern const struct cli_option reset_option_table[];

int reset_steps_take(struct reset_steps *steps, int id, const char *text);
int reset_steps_run(struct reset_steps *steps);
int end_recording(const char *name);

#endif /* RINGTAP_CMD_RESET_BUFFERS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_OPTIONS_H
#define RINGTAP_RECORD_OPTIONS_H

#include "ftrace/config.h"
#include "schema/style.h"
#include "sink/destination.h"

/* The command line of `record` and `stream`. A member that is zero was not given. */
struct record_options {
	struct ftrace_config ftrace;
	char **command;
	bool only_command;
	const char *user;
	u64 duration;

	const char *output;
	enum output_format format;
	struct ctf_style style;
	const char *temp_dir;
	u64 max_cpu_size;
	bool show_date;
	bool fail_on_loss;

	bool ring_only;
	bool no_module;
	bool show_own_activity;
	u32 context;
	bool has_priority;
	u64 priority;
	u64 sleep_us;
	bool busy_poll;
};

#define DEFAULT_BUFFER_SIZE (2 * MIB)

#endif /* RINGTAP_RECORD_OPTIONS_H */

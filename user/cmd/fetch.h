/* SPDX-License-Identifier: GPL-2.0-only */
/* Has a flight recorder write its events, for `snapshot`, `extract` and `show`. */
#ifndef RINGTAP_CMD_FETCH_H
#define RINGTAP_CMD_FETCH_H

#include "cmd/command.h"
#include "daemon/protocol.h"
#include "record/target.h"

/**
 * struct fetch - one request for a flight recorder's events
 * @name: the name of the recording
 * @op: CONTROL_WRITE, CONTROL_WRITE_SAVED or CONTROL_TAKE
 * @stops: stop the recording first
 * @temp_dir: the argument of --temp, or NULL
 * @is_temporary: the caller only reads the trace, and has called interrupt_catch()
 * @figures: receives the description of what was written
 */
struct fetch {
	const char *name;
	enum control_op op;
	bool stops;
	const char *temp_dir;
	bool is_temporary;
	struct snapshot_figures figures;
};

/* The abbreviations of `snapshot` and `extract`. */
extern const struct cli_option fetch_abbreviation_table[];

int fetch_choose_output(struct record_options *options, struct target *target);
int fetch_events(struct fetch *fetch, struct target *target);

#endif /* RINGTAP_CMD_FETCH_H */

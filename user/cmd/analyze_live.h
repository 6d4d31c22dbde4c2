/* SPDX-License-Identifier: GPL-2.0-only */
/* The form of `ringtap analyze` that records what it needs. */
#ifndef RINGTAP_CMD_ANALYZE_LIVE_H
#define RINGTAP_CMD_ANALYZE_LIVE_H

#include "analysis/common/question.h"

/**
 * struct live_options - how to record
 * @output: -o, or NULL for a temporary trace
 * @passed_on: the user's options that `ringtap record` gets as they are
 * @only_command: -F
 * @command: the words after "--", or NULL
 */
struct live_options {
	const char *output;
	struct strings passed_on;
	bool only_command;
	char **command;
};

int analyze_live(const struct question *question, struct query *query,
		 const struct live_options *live);

#endif /* RINGTAP_CMD_ANALYZE_LIVE_H */

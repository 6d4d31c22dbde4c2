/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `ringtap report` that print facts about a trace, and not its events. */
#ifndef RINGTAP_CMD_REPORT_QUERY_H
#define RINGTAP_CMD_REPORT_QUERY_H

#include "cmd/report_options.h"

int report_answer_query(const struct report_options *options);

#endif /* RINGTAP_CMD_REPORT_QUERY_H */

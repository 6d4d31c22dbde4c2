/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints an event or a loss as a JSON object on one line. */
#ifndef RINGTAP_REPORT_JSON_LINE_H
#define RINGTAP_REPORT_JSON_LINE_H

#include "model/event.h"
#include "report/machine_symbols.h"

#define JSON_LINE_START "{\"time_ns\":"

struct json_lines;

/* @symbols must outlive the result. */
struct json_lines *json_lines_open(struct machine_symbols_list *symbols);
void json_lines_print(struct json_lines *lines, const struct event *event,
		      struct buf *out);
void json_lines_close(struct json_lines *lines);

#endif /* RINGTAP_REPORT_JSON_LINE_H */

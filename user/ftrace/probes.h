/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FTRACE_PROBES_H
#define RINGTAP_FTRACE_PROBES_H

#include "ftrace/config.h"
#include "ftrace/undo.h"

int probes_define(struct event_requests *requests, struct undo_log *log);

#endif /* RINGTAP_FTRACE_PROBES_H */

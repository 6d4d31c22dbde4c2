/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends requests to a daemon. */
#ifndef RINGTAP_DAEMON_CLIENT_H
#define RINGTAP_DAEMON_CLIENT_H

#include "daemon/protocol.h"
#include "record/lane_list.h"
#include "record/target.h"

int daemon_get_status(const char *name, struct control_reply *reply);
int daemon_request(const char *name, enum control_op op,
		   const struct target *output, struct control_reply *reply);
int daemon_change(const char *name, const struct ftrace_config *change);
int daemon_list_events(const char *name, struct recorded_events *events);
int daemon_await_end(const char *name);
void daemon_end_if_running(const char *name);

#endif /* RINGTAP_DAEMON_CLIENT_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends requests to a daemon. */
#ifndef RINGTAP_DAEMON_CLIENT_H
#define RINGTAP_DAEMON_CLIENT_H

#include "daemon/protocol.h"
#include "record/target.h"

int daemon_get_status(const char *name, struct control_reply *reply);
int daemon_request(const char *name, enum control_op op,
		   const struct target *output, struct control_reply *reply);
int daemon_await_end(const char *name);
void daemon_end_if_running(const char *name);

#endif /* RINGTAP_DAEMON_CLIENT_H */

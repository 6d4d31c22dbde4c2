/* SPDX-License-Identifier: GPL-2.0-only */
/* Carries a backlog to a collector, and finds the collector again when it is lost. */
#ifndef RINGTAP_TRANSPORT_RELAYD_SENDER_H
#define RINGTAP_TRANSPORT_RELAYD_SENDER_H

#include "transport/relayd/trace.h"

/**
 * struct relayd_sender - one recording's
 * @label: the URL
 * @url: its parts
 * @addresses: of the host. Looking them up again could block without end.
 * @backlog: the only member that is for other threads
 * @trace: what the collector has
 * @connected_at: when it was last found
 * @pause_ms: before the next search
 */
struct relayd_sender {
	char *label;
	struct relayd_url url;
	struct addrinfo *addresses;
	struct relayd_backlog backlog;
	struct relayd_trace trace;
	u64 connected_at;
	u64 pause_ms;
};

int relayd_sender_open(struct relayd_sender *sender, const char *url,
		       const char *name, u64 live_ns);
void relayd_sender_run(struct relayd_sender *sender);
void relayd_sender_end(struct relayd_sender *sender);
void relayd_sender_free(struct relayd_sender *sender);

#endif /* RINGTAP_TRANSPORT_RELAYD_SENDER_H */

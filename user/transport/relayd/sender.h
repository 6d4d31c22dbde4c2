/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends a backlog to a collector, and reconnects if the connection is lost. */
#ifndef RINGTAP_TRANSPORT_RELAYD_SENDER_H
#define RINGTAP_TRANSPORT_RELAYD_SENDER_H

#include "transport/relayd/trace.h"

/**
 * struct relayd_sender - the sending side of one recording
 * @label: the URL, for messages
 * @url: the parsed URL
 * @addresses: the addresses of the host. They are resolved only once, because
 *             getaddrinfo() can block indefinitely.
 * @backlog: the queue; the only member that other threads may use
 * @trace: the state of the trace on the collector
 * @connected_at: the time of the last successful connection
 * @pause_ms: the latest delay between connection attempts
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

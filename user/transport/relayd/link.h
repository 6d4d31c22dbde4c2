/* SPDX-License-Identifier: GPL-2.0-only */
/* The control and data connections to a collector, and their timeouts. */
#ifndef RINGTAP_TRANSPORT_RELAYD_LINK_H
#define RINGTAP_TRANSPORT_RELAYD_LINK_H

#include <netdb.h>
#include <sys/uio.h>

#include "transport/relayd/url.h"

/**
 * struct relayd_link - the two TCP connections to a collector
 * @fds: the sockets, by &enum relayd_channel; -1 if not connected
 * @is_established: the session is set up, so a stalled collector does not time
 *                  out until the final flush
 * @flush_start: the time at which the recording ended, or 0
 * @last_progress: the time at which the collector last accepted data or
 *                 completed a request
 * @unsent: the bytes in the sockets' send queues at the last check
 *
 * Only @flush_start may be accessed by a thread other than the sender.
 */
struct relayd_link {
	int fds[NR_RELAYD_CHANNELS];
	bool is_established;
	u64 flush_start;
	u64 last_progress;
	int unsent;
};

/* On failure, these return a negative errno and log nothing. */
int relayd_link_connect(struct relayd_link *link, enum relayd_channel channel,
			const struct addrinfo *host, u16 port);
void relayd_link_close(struct relayd_link *link);
int relayd_link_send(struct relayd_link *link, enum relayd_channel channel,
		     struct iovec *parts, int count);
int relayd_link_receive(struct relayd_link *link, void *data, size_t size);
int relayd_link_pause(struct relayd_link *link, u64 ns);
int relayd_link_wait_for_work(struct relayd_link *link, int wake_fd,
			      int timeout_ms);
void relayd_link_note_progress(struct relayd_link *link);
void relayd_link_begin_flush(struct relayd_link *link);

#endif /* RINGTAP_TRANSPORT_RELAYD_LINK_H */

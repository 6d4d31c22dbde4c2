/* SPDX-License-Identifier: GPL-2.0-only */
/* The two TCP connections to a collector, and how long to wait for them. */
#ifndef RINGTAP_TRANSPORT_RELAYD_LINK_H
#define RINGTAP_TRANSPORT_RELAYD_LINK_H

#include <netdb.h>
#include <sys/uio.h>

#include "transport/relayd/url.h"

/**
 * struct relayd_link - for one thread, but for @hurry_since
 * @fds: by &enum relayd_channel; -1 while there is no connection
 * @is_patient: wait for a stalled collector, unless in a hurry
 * @hurry_since: when the recording ended, or 0
 * @last_progress: when the collector last took or answered something
 * @unsent: what the sockets held then
 */
struct relayd_link {
	int fds[NR_RELAYD_CHANNELS];
	bool is_patient;
	u64 hurry_since;
	u64 last_progress;
	int unsent;
};

/* All return a negative errno, in silence. */
int relayd_link_connect(struct relayd_link *link, enum relayd_channel channel,
			const struct addrinfo *host, u16 port);
void relayd_link_close(struct relayd_link *link);
int relayd_link_send(struct relayd_link *link, enum relayd_channel channel,
		     struct iovec *parts, int count);
int relayd_link_receive(struct relayd_link *link, void *data, size_t size);
int relayd_link_pause(struct relayd_link *link, u64 ns);
int relayd_link_rest(struct relayd_link *link, int wake_fd, int timeout_ms);
void relayd_link_note_progress(struct relayd_link *link);
void relayd_link_hurry(struct relayd_link *link);

#endif /* RINGTAP_TRANSPORT_RELAYD_LINK_H */

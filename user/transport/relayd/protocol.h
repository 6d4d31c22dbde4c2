/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The requests of lttng-relayd's protocol 2.11. All return a negative errno:
 * -EPROTO for a reply that no relayd gives, and -EREMOTEIO for a refusal.
 */
#ifndef RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H
#define RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H

#include "transport/relayd/link.h"
#include "util/buf.h"

/**
 * struct relayd_session - what a collector files a trace under
 * @host: the sender's name
 * @name: the recording's. With @host, it is what viewers ask for.
 * @folder: inside the host's
 * @uuid: of the trace; the collector also tells senders apart by it
 * @live_us: viewers can attach only if this is not 0
 */
struct relayd_session {
	char host[64];
	char name[128];
	char folder[160];
	u8 uuid[RINGTAP_UUID_SIZE];
	u32 live_us;
};

/**
 * struct relayd_file - a file that is open on the collector
 * @handle: the collector's
 * @nr_sent: how many packets it was sent
 */
struct relayd_file {
	u64 handle;
	u64 nr_sent;
};

int relayd_greet(struct relayd_link *link);
int relayd_create_session(struct relayd_link *link,
			  const struct relayd_session *session);
int relayd_open_file(struct relayd_link *link, struct relayd_file *file,
		     const char *folder, const char *name);
int relayd_show_files(struct relayd_link *link);
int relayd_append(struct relayd_link *link, const struct relayd_file *file,
		  const struct buf *piece);
int relayd_await_file(struct relayd_link *link, const struct relayd_file *file);
int relayd_seal_file(struct relayd_link *link, const struct relayd_file *file);
int relayd_close_file(struct relayd_link *link, const struct relayd_file *file);

/* These do not wait. Each has one reply, for relayd_take_replies(). */
int relayd_send_packet(struct relayd_link *link, struct relayd_file *file,
		       const struct ringtap_packet_header *header,
		       const void *events);

int relayd_send_beacon(struct relayd_link *link, const struct relayd_file *file,
		       u64 time);
int relayd_take_replies(struct relayd_link *link, size_t count);

#endif /* RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H */

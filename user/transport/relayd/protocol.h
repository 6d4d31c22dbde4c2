/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The requests of lttng-relayd's protocol, version 2.11. On failure, all return
 * a negative errno: -EPROTO if a reply is malformed, and -EREMOTEIO if the
 * collector rejects the request.
 */
#ifndef RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H
#define RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H

#include "transport/relayd/link.h"
#include "util/buf.h"

/**
 * struct relayd_session - how a collector identifies a trace
 * @host: the host name of this machine
 * @name: the name of the recording. Viewers select a trace by @host and @name.
 * @folder: the trace's directory, inside the collector's directory for @host
 * @uuid: the UUID of the trace. The collector also uses it as the sender's id.
 * @live_us: the live timer period. Viewers can attach only if it is not 0.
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
 * @handle: the id that the collector assigned to the file
 * @nr_sent: the number of packets sent to the file
 */
struct relayd_file {
	u64 handle;
	u64 nr_sent;
};

int relayd_check_version(struct relayd_link *link);
int relayd_create_session(struct relayd_link *link,
			  const struct relayd_session *session);
int relayd_open_file(struct relayd_link *link, struct relayd_file *file,
		     const char *folder, const char *name);
int relayd_publish_files(struct relayd_link *link);
int relayd_append(struct relayd_link *link, const struct relayd_file *file,
		  const struct buf *piece);
int relayd_wait_until_written(struct relayd_link *link,
			      const struct relayd_file *file);
int relayd_rotate_out_file(struct relayd_link *link,
			   const struct relayd_file *file);
int relayd_close_file(struct relayd_link *link, const struct relayd_file *file);

/*
 * The two send functions do not wait for their reply. Each causes one reply,
 * which the caller must read with relayd_receive_replies().
 */
int relayd_send_packet(struct relayd_link *link, struct relayd_file *file,
		       const struct ringtap_packet_header *header,
		       const void *events);

int relayd_send_beacon(struct relayd_link *link, const struct relayd_file *file,
		       u64 time);
int relayd_receive_replies(struct relayd_link *link, size_t count);

#endif /* RINGTAP_TRANSPORT_RELAYD_PROTOCOL_H */

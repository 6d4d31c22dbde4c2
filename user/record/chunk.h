/* SPDX-License-Identifier: GPL-2.0-only */
/* One CTF trace being written: a whole recording, a chunk or a snapshot. */
#ifndef RINGTAP_RECORD_CHUNK_H
#define RINGTAP_RECORD_CHUNK_H

#include "format/ctf/sink.h"
#include "record/session.h"

/**
 * struct chunk - a CTF trace being written
 * @sink: receives the packets
 * @session: the recording; not owned
 * @trace: a shallow copy of the session's trace, with its own UUID, start time
 *         and state dump
 * @ctf: writes the packets to the store
 * @full_size: when chunk_size() reaches this, @full_fd is signalled; 0 for never
 * @full_fd: an eventfd; not owned
 * @is_full: @full_fd has been signalled
 */
struct chunk {
	struct packet_sink sink;
	const struct session *session;
	struct trace trace;
	struct ctf_sink ctf;
	u64 full_size;
	int full_fd;
	bool is_full;
};

struct chunk *chunk_open(struct session *session, struct store *store);
int chunk_declare(struct chunk *chunk);
u64 chunk_size(const struct chunk *chunk);
int chunk_close(struct chunk *chunk, bool is_complete,
		struct ctf_totals *totals);

#endif /* RINGTAP_RECORD_CHUNK_H */

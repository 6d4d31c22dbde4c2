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
 * @size: the total size of the packets so far. Reader threads add to it
 *        atomically; it orders no other access.
 * @full_size: when @size reaches this, @full_fd is signalled once; 0 for never
 * @full_fd: an eventfd; not owned
 */
struct chunk {
	struct packet_sink sink;
	const struct session *session;
	struct trace trace;
	struct ctf_sink ctf;
	u64 size;
	u64 full_size;
	int full_fd;
};

struct chunk *chunk_open(struct session *session, struct store *store);
int chunk_declare(struct chunk *chunk);
u64 chunk_size(const struct chunk *chunk);
int chunk_close(struct chunk *chunk, bool is_complete,
		struct ctf_totals *totals);

#endif /* RINGTAP_RECORD_CHUNK_H */

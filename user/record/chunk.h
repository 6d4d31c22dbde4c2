/* SPDX-License-Identifier: GPL-2.0-only */
/* One CTF trace that a session is writing: all of a recording, or a part. */
#ifndef RINGTAP_RECORD_CHUNK_H
#define RINGTAP_RECORD_CHUNK_H

#include "format/ctf/sink.h"
#include "record/session.h"

/**
 * struct chunk - a trace being written
 * @sink: takes the packets
 * @session: the caller's
 * @trace: a view of its trace that has only a UUID, beginning and state of its own
 * @ctf: stores the packets
 * @size: of the packets so far
 * @full_size: at this size, @full_fd is signalled once; 0 for never
 * @full_fd: an eventfd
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
int chunk_close(struct chunk *chunk, bool is_whole, struct ctf_totals *totals);

#endif /* RINGTAP_RECORD_CHUNK_H */

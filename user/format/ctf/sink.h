/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds a CTF trace from packets, and writes its files to a store. */
#ifndef RINGTAP_FORMAT_CTF_SINK_H
#define RINGTAP_FORMAT_CTF_SINK_H

#include "model/trace.h"
#include "transport/store.h"

struct ctf_stream;

/**
 * struct ctf_sink - a trace being written
 * @sink: accepts the packets
 * @trace: the description. The caller owns it, and may add to it.
 * @store: holds the files
 * @stream_limit: drop a stream's oldest packets beyond this size; 0 for no
 *                limit
 * @size: the space that the packets with recorded events have taken so far.
 *        Threads add to it atomically; it orders no other access.
 * @streams: indexed by CPU and lane; NULL for a stream with no packet yet
 * @state: a copy of the trace's TEXT_STATE from ctf_sink_open(), or NULL if the
 *         trace has no state dump
 * @state_taken: the state dump is already in some stream's opening packet
 */
struct ctf_sink {
	struct packet_sink sink;
	const struct trace *trace;
	struct store *store;
	u64 stream_limit;
	u64 size;
	struct ctf_stream **streams;
	char *state;
	bool state_taken;
};

/**
 * struct ctf_totals - the totals of a finished trace
 * @bytes: the size of its streams
 * @dropped: events that were written, and then dropped because of
 *           &ctf_sink.stream_limit
 * @uncompressed: events that were stored at their full size, to save time
 * @state_events: events from statedump.c, which only CTF readers count
 * @store: the drops and outages of a store that may drop packets
 */
struct ctf_totals {
	u64 bytes;
	u64 dropped;
	u64 uncompressed;
	u64 state_events;
	struct store_report store;
};

int ctf_sink_open(struct ctf_sink *ctf, struct store *store,
		  const struct trace *trace);
int ctf_sink_declare(struct ctf_sink *ctf);
int ctf_sink_describe(struct ctf_sink *ctf);
int ctf_sink_dump_state(struct ctf_sink *ctf, u32 lane, u32 cpu);
int ctf_sink_close(struct ctf_sink *ctf, struct ctf_totals *totals);

#endif /* RINGTAP_FORMAT_CTF_SINK_H */

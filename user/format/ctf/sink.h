/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a CTF trace of packets, and puts its files in a store. */
#ifndef RINGTAP_FORMAT_CTF_SINK_H
#define RINGTAP_FORMAT_CTF_SINK_H

#include "model/trace.h"
#include "transport/store.h"

struct ctf_stream;

/**
 * struct ctf_sink - a trace being written
 * @sink: takes the packets
 * @trace: the caller's, and may grow
 * @store: holds the files
 * @stream_limit: drop a stream's oldest packets beyond this size; 0 for never
 * @streams: by CPU and lane
 * @state: the trace's TEXT_STATE as it was at the opening
 * @state_taken: some stream's opening packet has the state dump
 */
struct ctf_sink {
	struct packet_sink sink;
	const struct trace *trace;
	struct store *store;
	u64 stream_limit;
	struct ctf_stream **streams;
	char *state;
	bool state_taken;
};

/**
 * struct ctf_totals - what a finished trace holds
 * @bytes: in its streams
 * @dropped: events that were written, and then dropped for &ctf_sink.stream_limit
 * @state_events: in the state dump, which only CTF readers count
 * @store: how a store has fared that may drop packets
 */
struct ctf_totals {
	u64 bytes;
	u64 dropped;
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

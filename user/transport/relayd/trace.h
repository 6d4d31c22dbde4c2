/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace on the collector. A collector cannot resume a trace after its
 * connection breaks, so each connection creates a separate, complete trace.
 */
#ifndef RINGTAP_TRANSPORT_RELAYD_TRACE_H
#define RINGTAP_TRANSPORT_RELAYD_TRACE_H

#include "transport/relayd/backlog.h"
#include "transport/relayd/protocol.h"

struct relayd_stream;

/**
 * struct relayd_trace - the state of the trace; only the sender uses it
 * @link: the connections
 * @session: the trace's identity. The caller sets its host, name and live_us.
 * @batch: the data to send
 * @streams: all streams, by index. They are kept across connections.
 * @open: the streams that are open on the current connection
 * @metadata: the metadata file; valid if @events_sent is not 0
 * @events_sent: see relayd_metadata_piece()
 * @beacon_time: the time of the last beacon, or 0
 * @end: the latest end time of any packet
 * @nr_replies: the number of replies that have not been read yet
 * @last_sent: the file of the last unconfirmed packet, or NULL
 */
struct relayd_trace {
	struct relayd_link link;
	struct relayd_session session;
	struct relayd_batch batch;
	VEC(struct relayd_stream *) streams;
	VEC(struct relayd_stream *) open;
	struct relayd_file metadata;
	size_t events_sent;
	u64 beacon_time;
	u64 end;
	size_t nr_replies;
	const struct relayd_file *last_sent;
};

/* On failure, these return a negative errno, and the caller must reconnect. */
int relayd_trace_begin(struct relayd_trace *trace);
int relayd_trace_prepare(struct relayd_trace *trace);
int relayd_trace_send(struct relayd_trace *trace);
int relayd_trace_finish(struct relayd_trace *trace);

void relayd_trace_drop_batch(struct relayd_trace *trace);
void relayd_trace_free(struct relayd_trace *trace);

#endif /* RINGTAP_TRANSPORT_RELAYD_TRACE_H */

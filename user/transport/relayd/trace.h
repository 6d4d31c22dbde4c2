/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording as a collector stores it. A collector cannot go on with a trace
 * whose connection broke, so each connection makes a whole trace of its own.
 */
#ifndef RINGTAP_TRANSPORT_RELAYD_TRACE_H
#define RINGTAP_TRANSPORT_RELAYD_TRACE_H

#include "transport/relayd/backlog.h"
#include "transport/relayd/protocol.h"

struct relayd_stream;

/**
 * struct relayd_trace - for the sender alone
 * @link: the connection
 * @session: the caller sets @host, @name and @live_us
 * @batch: what is to be sent
 * @streams: by index; these outlast a connection
 * @open: those that this connection has
 * @metadata: its file, once @events_sent is not 0
 * @events_sent: see relayd_metadata_piece()
 * @promised: the time of the last beacon
 * @end: the latest time in any packet
 * @nr_replies: that the collector owes
 * @last_sent: the file whose packet is the last on the way, if one is
 */
struct relayd_trace {
	struct relayd_link link;
	struct relayd_session session;
	struct relayd_batch batch;
	VEC(struct relayd_stream *) streams;
	VEC(struct relayd_stream *) open;
	struct relayd_file metadata;
	size_t events_sent;
	u64 promised;
	u64 end;
	size_t nr_replies;
	const struct relayd_file *last_sent;
};

/* These return a negative errno, after which only a new connection helps. */
int relayd_trace_begin(struct relayd_trace *trace);
int relayd_trace_prepare(struct relayd_trace *trace);
int relayd_trace_send(struct relayd_trace *trace);
int relayd_trace_finish(struct relayd_trace *trace);

void relayd_trace_write_off(struct relayd_trace *trace);
void relayd_trace_free(struct relayd_trace *trace);

#endif /* RINGTAP_TRANSPORT_RELAYD_TRACE_H */

// SPDX-License-Identifier: GPL-2.0-only
/* The input is all that a collector replies to a short recording. */
#include <sys/socket.h>

#include "common/fuzz.h"
#include "transport/relayd/trace.h"
#include "util/io.h"

/* What a socket holds without a reader. */
#define MAX_REPLIES (16 * KIB)

static void add_text(struct relayd_backlog *backlog, const char *name,
		     const char *text)
{
	relayd_backlog_add_text(backlog, name,
				&(struct buf){ (char *)text, strlen(text) });
}

static void add_event(struct relayd_backlog *backlog, const char *stream)
{
	static const u8 event[RINGTAP_COMPACT_HEADER_SIZE] = {
		0, 0, 2, 0, 0, 2
	};
	const struct packet packet = { .nr_events = 1,
				       .events = event,
				       .size = sizeof(event) };

	relayd_backlog_add_packet(
		backlog, relayd_backlog_add_stream(backlog, stream), &packet);
}

/* Whatever the collector says, no packet stays behind or is counted twice. */
static int send_all(struct relayd_backlog *backlog, struct relayd_trace *trace)
{
	u64 dropped = relayd_backlog_report(backlog).dropped;
	int err;

	relayd_backlog_take(backlog, &trace->batch);
	err = relayd_trace_prepare(trace);
	if (err)
		return err;
	err = relayd_trace_send(trace);
	relayd_backlog_release(backlog, &trace->batch);
	REQUIRE(!backlog->size);
	REQUIRE(relayd_backlog_report(backlog).dropped <= dropped + !!err);
	return err;
}

static int converse(struct relayd_backlog *backlog, struct relayd_trace *trace,
		    bool is_live)
{
	int err = relayd_trace_begin(trace);

	add_text(backlog, ".ringtap/info", "version 1\n");
	add_text(backlog, "metadata", "/* CTF 1.8 */\n\nevent {\n};\n");
	add_event(backlog, "ring_0");
	if (is_live)
		relayd_backlog_add_beacon(backlog, 1);
	err = err ?: send_all(backlog, trace);

	add_text(backlog, "metadata",
		 "/* CTF 1.8 */\n\nevent {\n};\n\nevent {\n};\n");
	add_event(backlog, "ring_1");
	err = err ?: send_all(backlog, trace);
	return err ?: relayd_trace_finish(trace);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct relayd_trace trace = { .session = { "host", "name" } };
	int peers[NR_RELAYD_CHANNELS], ends[2], i;
	struct relayd_backlog backlog;

	for (i = 0; i < NR_RELAYD_CHANNELS; i++) {
		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
			abort();
		trace.link.fds[i] = ends[0];
		peers[i] = ends[1];
	}
	if (relayd_backlog_init(&backlog) ||
	    write_all(peers[RELAYD_CONTROL], data, min_u64(size, MAX_REPLIES)))
		abort();
	/* The end of the input is then an error, and no reason to wait. */
	shutdown(peers[RELAYD_CONTROL], SHUT_WR);
	converse(&backlog, &trace, size % 2);

	relayd_trace_free(&trace);
	relayd_backlog_free(&backlog);
	for (i = 0; i < NR_RELAYD_CHANNELS; i++)
		close(peers[i]);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * A store that sends a CTF trace to an lttng-relayd. Callers only queue data,
 * and a sender thread does all the waiting for the network.
 */
#include "model/packet.h"
#include "transport/relayd/sender.h"
#include "transport/relayd/store.h"
#include "util/cpus.h"
#include "util/log.h"
#include "util/thread.h"

struct relayd_store {
	struct store store;
	struct relayd_sender sender;
	pthread_t thread;
	bool has_thread;
	bool is_flushed;
};

static struct relayd_store *to_relayd(struct store *store)
{
	return container_of(store, struct relayd_store, store);
}

static struct relayd_backlog *backlog_of(struct store *store)
{
	return &to_relayd(store)->sender.backlog;
}

static int put_file(struct store *store, const char *name,
		    const struct buf *content)
{
	relayd_backlog_add_text(backlog_of(store), name, content);
	return 0;
}

static int open_stream(struct store *store, const char *name)
{
	return relayd_backlog_add_stream(backlog_of(store), name);
}

/*
 * @header is ignored. The sender builds its own headers, because they must also
 * count the events that the sender loses.
 */
static int append(struct store *store, int stream,
		  const struct ringtap_packet_header *header,
		  const struct packet *packet)
{
	relayd_backlog_add_packet(backlog_of(store), stream, packet);
	return 0;
}

static int close_stream(struct store *store, int stream)
{
	return 0;
}

/*
 * Opens the stream of every lane and CPU at the start. A live viewer orders
 * events only among the streams that it knows, and cannot wait for any other.
 */
static int open_idle_streams(struct store *store, u64 begin)
{
	struct packet packet = { .begin = begin, .end = begin };
	struct cpus present;

	if (cpus_read(&present, "present"))
		return -1;
	for_each_cpu(packet.cpu, &present) {
		for (packet.lane = 0; packet.lane < RINGTAP_NR_LANES;
		     packet.lane++) {
			char *name __autofree = xasprintf(
				"%s_%u", lane_names[packet.lane], packet.cpu);

			append(store, open_stream(store, name), NULL, &packet);
		}
	}
	return 0;
}

static void run_thread(void *sender)
{
	relayd_sender_run(sender);
}

static int start_thread(struct relayd_store *relayd, struct thread_step prepare)
{
	int err = thread_start(&relayd->thread, prepare,
			       (struct thread_step){ run_thread,
						     &relayd->sender });

	relayd->has_thread = !err;
	return err ? fail_with(err, "cannot start a thread for %s",
			       relayd->store.label) :
		     0;
}

static void log_destination(const struct relayd_sender *sender)
{
	const struct relayd_session *session = &sender->trace.session;
	bool is_v6 = strchr(sender->url.host, ':');

	note("sending to %s, as %s/%s", sender->label, session->host,
	     session->folder);
	if (session->live_us)
		note("watch it with: babeltrace2 -i lttng-live net://%s/host/%s/%s",
		     is_v6 ? "COLLECTOR" : sender->url.host, session->host,
		     session->name);
}

static int start(struct store *store, u64 begin, void (*hook)(void *),
		 void *context)
{
	struct relayd_store *relayd = to_relayd(store);

	if (relayd->sender.trace.session.live_us &&
	    open_idle_streams(store, begin))
		return -1;
	log_destination(&relayd->sender);
	return start_thread(relayd, (struct thread_step){ hook, context });
}

static int idle(struct store *store, u64 time)
{
	relayd_backlog_add_beacon(backlog_of(store), time);
	return 0;
}

/*
 * Undelivered events do not make this fail. They are lost events, which
 * report() returns.
 */
static int flush(struct store *store)
{
	struct relayd_store *relayd = to_relayd(store);

	if (relayd->is_flushed)
		return 0;
	relayd->is_flushed = true;
	relayd_sender_end(&relayd->sender);
	if (relayd->has_thread)
		pthread_join(relayd->thread, NULL);
	else
		relayd_sender_run(&relayd->sender);
	return 0;
}

static void report(struct store *store, struct store_report *report)
{
	*report = relayd_backlog_report(backlog_of(store));
}

static int close_store(struct store *store)
{
	flush(store);
	relayd_sender_free(&to_relayd(store)->sender);
	free(to_relayd(store));
	return 0;
}

static const struct store_ops relayd_ops = {
	.put_file = put_file,
	.open_stream = open_stream,
	.append = append,
	.close_stream = close_stream,
	.start = start,
	.idle = idle,
	.flush = flush,
	.report = report,
	.close = close_store,
};

/*
 * Connects to the collector, but does not start the sender thread. @live_ns is
 * the live timer period, or 0 if the trace is not for live viewers.
 */
struct store *relayd_store_open(const char *url, const char *name, u64 live_ns)
{
	struct relayd_store *relayd = xzalloc(sizeof(*relayd));

	if (relayd_sender_open(&relayd->sender, url, name, live_ns)) {
		relayd_sender_free(&relayd->sender);
		free(relayd);
		return NULL;
	}
	relayd->store = (struct store){ &relayd_ops, relayd->sender.label, -1 };
	return &relayd->store;
}

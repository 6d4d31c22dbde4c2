// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>

#include "transport/relayd/sender.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define FIRST_PAUSE_MS 100
#define UNREACHABLE_PAUSE_MS 2000
/*
 * The longest delay after a connection that was accepted and then failed. A
 * collector with a full disk does this repeatedly, and creates a new directory
 * each time.
 */
#define FAILING_PAUSE_MS 60000
#define STABLE_CONNECTION_NS (10 * NS_PER_S)

static const char *describe_error(int err)
{
	switch (err) {
	case -EPROTO:
		return "it does not answer as the control port of an lttng-relayd does";
	case -EPROTONOSUPPORT:
		return "it is older than lttng-relayd 2.11";
	case -EREMOTEIO:
		return "it cannot store the trace; see its log for the reason";
	case -ETIMEDOUT:
		return "it does not answer";
	case -ECONNRESET:
	case -EPIPE:
		return "it closed the connection";
	default:
		return strerror(-err);
	}
}

/* On failure, @channel is set to the connection that failed. */
static int connect_to(struct relayd_sender *sender, const struct addrinfo *host,
		      enum relayd_channel *channel)
{
	int err;

	for (*channel = 0; *channel < NR_RELAYD_CHANNELS; ++*channel) {
		err = relayd_link_connect(&sender->trace.link, *channel, host,
					  sender->url.ports[*channel]);
		if (err)
			return err;
	}
	*channel = RELAYD_CONTROL;
	return relayd_trace_begin(&sender->trace);
}

/*
 * Tries each address of the collector. If all fail, returns the negative errno
 * of the attempt that got furthest, and sets @port to the port that failed.
 */
static int connect_to_collector(struct relayd_sender *sender, u16 *port)
{
	const struct addrinfo *host;
	enum relayd_channel channel;
	int first_err = 0, err;

	for (host = sender->addresses; host; host = host->ai_next) {
		err = connect_to(sender, host, &channel);
		if (!err) {
			sender->trace.link.is_established = true;
			sender->connected_at = clock_ns(CLOCK_MONOTONIC);
			return 0;
		}
		relayd_link_close(&sender->trace.link);
		if (!first_err || first_err == -ECONNREFUSED ||
		    first_err == -EADDRNOTAVAIL || first_err == -ENETUNREACH) {
			first_err = err;
			*port = sender->url.ports[channel];
		}
	}
	return first_err;
}

/*
 * Sets the session's name and host name. The collector uses both as directory
 * names, so they must not contain a slash or start with a dot.
 */
static int name_session(struct relayd_session *session, const char *name)
{
	struct utsname system;
	char *c;

	if (!*name || *name == '.' || strchr(name, '/') ||
	    strlen(name) >= sizeof(session->name))
		return fail(
			"a collector cannot use the name '%s': it needs 1 to %zu bytes, with no slash and no leading dot",
			name, sizeof(session->name) - 1);
	snprintf(session->name, sizeof(session->name), "%s", name);

	uname(&system);
	snprintf(session->host, sizeof(session->host), "%.*s",
		 (int)sizeof(session->host) - 1,
		 *system.nodename ? system.nodename : "unnamed");
	for (c = session->host; *c; c++)
		if (*c == '/' || (*c == '.' && c == session->host))
			*c = '_';
	return 0;
}

/* Connects to the collector. Call relayd_sender_free() even after a failure. */
int relayd_sender_open(struct relayd_sender *sender, const char *url,
		       const char *name, u64 live_ns)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	u16 port = 0;
	int err;

	*sender = (struct relayd_sender){
		.label = xstrdup(url),
		.trace.link.fds = { -1, -1 },
		.trace.session.live_us = min_u64(
			round_up(live_ns, NS_PER_US) / NS_PER_US, UINT32_MAX),
	};
	err = relayd_backlog_init(&sender->backlog);
	if (err)
		return fail_with(err, "cannot create an eventfd");
	if (relayd_url_parse(&sender->url, url) ||
	    name_session(&sender->trace.session, name))
		return -1;

	err = getaddrinfo(sender->url.host, NULL, &hints, &sender->addresses);
	if (err)
		return fail("cannot find the collector %s: %s",
			    sender->url.host, gai_strerror(err));
	err = connect_to_collector(sender, &port);
	if (!err)
		return 0;
	return fail("cannot send to %s, port %u: %s%s", sender->url.host, port,
		    describe_error(err),
		    err == -ECONNREFUSED ? "; start lttng-relayd there" : "");
}

static int wait_for_backlog(struct relayd_sender *sender, int timeout_ms)
{
	int err = relayd_link_wait_for_work(
		&sender->trace.link, sender->backlog.wake_fd, timeout_ms);
	eventfd_t count;

	eventfd_read(sender->backlog.wake_fd, &count);
	return err;
}

/*
 * Sends on the current connection until the trace is complete. Returns 0 then,
 * or a negative errno if the connection fails.
 */
static int send_backlog(struct relayd_sender *sender)
{
	struct relayd_trace *trace = &sender->trace;
	int err = 0;

	while (!err) {
		bool has_ended = relayd_backlog_has_ended(&sender->backlog);

		relayd_backlog_take(&sender->backlog, &trace->batch);
		/*
		 * Check the connection before sending: packets sent to a
		 * collector that has already closed it would be lost
		 * needlessly.
		 */
		err = relayd_trace_prepare(trace) ?:
			      relayd_link_wait_for_work(&trace->link, -1, 0);
		if (err)
			break;
		if (trace->batch.packets) {
			err = relayd_trace_send(trace);
			relayd_backlog_release(&sender->backlog, &trace->batch);
		} else if (has_ended) {
			return relayd_trace_finish(trace);
		} else {
			err = wait_for_backlog(sender, -1);
		}
	}
	return err;
}

/*
 * Sleeps before the next connection attempt, and doubles the delay up to
 * @longest_ms. Returns early if the recording ends.
 */
static void back_off(struct relayd_sender *sender, u64 longest_ms)
{
	u64 now = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS, until;

	sender->pause_ms = max_u64(min_u64(2 * sender->pause_ms, longest_ms),
				   FIRST_PAUSE_MS);
	for (until = now + sender->pause_ms;
	     now < until && !relayd_backlog_has_ended(&sender->backlog);
	     now = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS)
		wait_for_backlog(sender, (int)(until - now));
}

/*
 * Retries until a connection succeeds. Returns a negative errno only if the
 * recording has ended and one last attempt has failed.
 */
static int reconnect(struct relayd_sender *sender)
{
	bool has_ended;
	u16 port;
	int err;

	if (clock_ns(CLOCK_MONOTONIC) - sender->connected_at >
	    STABLE_CONNECTION_NS)
		sender->pause_ms = 0;
	for (back_off(sender, FAILING_PAUSE_MS);;
	     back_off(sender, UNREACHABLE_PAUSE_MS)) {
		has_ended = relayd_backlog_has_ended(&sender->backlog);
		err = connect_to_collector(sender, &port);
		if (!err || has_ended)
			return err;
	}
}

static void drop_backlog(struct relayd_sender *sender, int err)
{
	struct relayd_trace *trace = &sender->trace;

	warning("the end of the trace did not reach %s: %s", sender->label,
		describe_error(err));
	for (;;) {
		relayd_backlog_take(&sender->backlog, &trace->batch);
		if (!trace->batch.packets)
			return;
		relayd_trace_drop_batch(trace);
		relayd_backlog_release(&sender->backlog, &trace->batch);
	}
}

/*
 * The sender's main loop. It returns within a limited time after
 * relayd_sender_end(), when every packet is either delivered or counted as
 * dropped.
 */
void relayd_sender_run(struct relayd_sender *sender)
{
	bool is_last_try = false;
	int err;

	while ((err = send_backlog(sender))) {
		relayd_link_close(&sender->trace.link);
		relayd_backlog_set_unreachable(&sender->backlog, true);
		if (is_last_try || (err == -ETIMEDOUT &&
				    relayd_backlog_has_ended(&sender->backlog)))
			break;
		warning("lost the connection to %s: %s; trying again",
			sender->label, describe_error(err));

		err = reconnect(sender);
		if (err)
			break;
		is_last_try = relayd_backlog_has_ended(&sender->backlog);
		relayd_backlog_set_unreachable(&sender->backlog, false);
		note("%s is back; the trace continues in %s/%s", sender->label,
		     sender->trace.session.host, sender->trace.session.folder);
	}
	if (err)
		drop_backlog(sender, err);
}

/* Marks the end of the recording. Any thread may call it. */
void relayd_sender_end(struct relayd_sender *sender)
{
	relayd_backlog_end(&sender->backlog);
	relayd_link_begin_flush(&sender->trace.link);
}

void relayd_sender_free(struct relayd_sender *sender)
{
	relayd_trace_free(&sender->trace);
	relayd_backlog_free(&sender->backlog);
	if (sender->addresses)
		freeaddrinfo(sender->addresses);
	free(sender->label);
}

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
#define ABSENT_PAUSE_MS 2000
/* A collector whose disk is full takes each connection, and makes it a folder. */
#define FAILING_PAUSE_MS 60000
#define STEADY_NS (10 * NS_PER_S)

static const char *explain(int err)
{
	switch (err) {
	case -EPROTO:
		return "it does not answer as the control port of an lttng-relayd does";
	case -EPROTONOSUPPORT:
		return "it is older than lttng-relayd 2.11";
	case -EREMOTEIO:
		return "it cannot store the trace, and its own log says why";
	case -ETIMEDOUT:
		return "it does not answer";
	case -ECONNRESET:
	case -EPIPE:
		return "it closed the connection";
	default:
		return strerror(-err);
	}
}

/* @channel becomes the one that failed. */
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

/* Returns a negative errno: that of the address which got furthest. */
static int find_collector(struct relayd_sender *sender, u16 *port)
{
	const struct addrinfo *host;
	enum relayd_channel channel;
	int first_err = 0, err;

	for (host = sender->addresses; host; host = host->ai_next) {
		err = connect_to(sender, host, &channel);
		if (!err) {
			sender->trace.link.is_patient = true;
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

/* The collector makes folders of both names. */
static int name_session(struct relayd_session *session, const char *name)
{
	struct utsname system;
	char *c;

	if (!*name || *name == '.' || strchr(name, '/') ||
	    strlen(name) >= sizeof(session->name))
		return fail(
			"a collector cannot take the name '%s': it needs 1 to %zu bytes, with no slash and no dot in front",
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

/* Connects. relayd_sender_free() follows either way. */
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
		return fail_with(err, "cannot make an eventfd");
	if (relayd_url_parse(&sender->url, url) ||
	    name_session(&sender->trace.session, name))
		return -1;

	err = getaddrinfo(sender->url.host, NULL, &hints, &sender->addresses);
	if (err)
		return fail("cannot find the collector %s: %s",
			    sender->url.host, gai_strerror(err));
	err = find_collector(sender, &port);
	if (!err)
		return 0;
	return fail("cannot send to %s, port %u: %s%s", sender->url.host, port,
		    explain(err),
		    err == -ECONNREFUSED ? "; start lttng-relayd there" : "");
}

static int wait_for_news(struct relayd_sender *sender, int timeout_ms)
{
	int err = relayd_link_rest(&sender->trace.link, sender->backlog.wake_fd,
				   timeout_ms);
	eventfd_t count;

	eventfd_read(sender->backlog.wake_fd, &count);
	return err;
}

/* Returns 0 once the trace is complete, or a negative errno. */
static int serve(struct relayd_sender *sender)
{
	struct relayd_trace *trace = &sender->trace;
	int err = 0;

	while (!err) {
		bool has_ended = relayd_backlog_has_ended(&sender->backlog);

		relayd_backlog_take(&sender->backlog, &trace->batch);
		/* Packets that go to a collector already gone are lost for nothing. */
		err = relayd_trace_prepare(trace) ?:
			      relayd_link_rest(&trace->link, -1, 0);
		if (err)
			break;
		if (trace->batch.packets) {
			err = relayd_trace_send(trace);
			relayd_backlog_settle(&sender->backlog, &trace->batch);
		} else if (has_ended) {
			return relayd_trace_finish(trace);
		} else {
			err = wait_for_news(sender, -1);
		}
	}
	return err;
}

/* The end of the recording cuts it short. */
static void pause_search(struct relayd_sender *sender, u64 longest_ms)
{
	u64 now = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS, until;

	sender->pause_ms = max_u64(min_u64(2 * sender->pause_ms, longest_ms),
				   FIRST_PAUSE_MS);
	for (until = now + sender->pause_ms;
	     now < until && !relayd_backlog_has_ended(&sender->backlog);
	     now = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS)
		wait_for_news(sender, (int)(until - now));
}

/* Returns a negative errno if the recording has ended, and one last try failed. */
static int find_again(struct relayd_sender *sender)
{
	bool has_ended;
	u16 port;
	int err;

	if (clock_ns(CLOCK_MONOTONIC) - sender->connected_at > STEADY_NS)
		sender->pause_ms = 0;
	for (pause_search(sender, FAILING_PAUSE_MS);;
	     pause_search(sender, ABSENT_PAUSE_MS)) {
		has_ended = relayd_backlog_has_ended(&sender->backlog);
		err = find_collector(sender, &port);
		if (!err || has_ended)
			return err;
	}
}

static void give_up(struct relayd_sender *sender, int err)
{
	struct relayd_trace *trace = &sender->trace;

	warning("the end of the trace did not reach %s: %s", sender->label,
		explain(err));
	for (;;) {
		relayd_backlog_take(&sender->backlog, &trace->batch);
		if (!trace->batch.packets)
			return;
		relayd_trace_write_off(trace);
		relayd_backlog_settle(&sender->backlog, &trace->batch);
	}
}

/* Returns a bounded time after relayd_sender_end(), with nothing left to send. */
void relayd_sender_run(struct relayd_sender *sender)
{
	bool is_last_try = false;
	int err;

	while ((err = serve(sender))) {
		relayd_link_close(&sender->trace.link);
		relayd_backlog_set_cut_off(&sender->backlog, true);
		if (is_last_try || (err == -ETIMEDOUT &&
				    relayd_backlog_has_ended(&sender->backlog)))
			break;
		warning("lost %s: %s; trying again", sender->label,
			explain(err));

		err = find_again(sender);
		if (err)
			break;
		is_last_try = relayd_backlog_has_ended(&sender->backlog);
		relayd_backlog_set_cut_off(&sender->backlog, false);
		note("%s is back; the trace goes on in %s/%s", sender->label,
		     sender->trace.session.host, sender->trace.session.folder);
	}
	if (err)
		give_up(sender, err);
}

/* For any thread. */
void relayd_sender_end(struct relayd_sender *sender)
{
	relayd_backlog_end(&sender->backlog);
	relayd_link_hurry(&sender->trace.link);
}

void relayd_sender_free(struct relayd_sender *sender)
{
	relayd_trace_free(&sender->trace);
	relayd_backlog_free(&sender->backlog);
	if (sender->addresses)
		freeaddrinfo(sender->addresses);
	free(sender->label);
}

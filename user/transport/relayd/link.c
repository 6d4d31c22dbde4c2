// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <time.h>

#include "transport/relayd/link.h"
#include "util/io.h"
#include "util/units.h"

/*
 * While connecting, and during the final flush, a collector that makes no
 * progress for this long has timed out.
 */
#define STALL_TIMEOUT_NS (5 * NS_PER_S)
/* The limit on the final flush, even if the collector is making progress. */
#define FLUSH_TIMEOUT_NS (60 * NS_PER_S)
#define POLL_INTERVAL_NS (250 * NS_PER_MS)
/*
 * TCP keepalive detects a host that is down. If only the collector process has
 * stalled, its kernel still answers the probes.
 */
#define KEEPALIVE_S 5
#define DEAD_HOST_MS 30000

void relayd_link_note_progress(struct relayd_link *link)
{
	link->last_progress = clock_ns(CLOCK_MONOTONIC);
}

/*
 * Starts the final flush: from this call on, every wait for the collector has a
 * timeout. Any thread may call it.
 */
void relayd_link_begin_flush(struct relayd_link *link)
{
	__atomic_store_n(&link->flush_start, clock_ns(CLOCK_MONOTONIC),
			 __ATOMIC_RELAXED);
}

static int count_unsent(int fd)
{
	int unsent;

	return ioctl(fd, SIOCOUTQ, &unsent) ? 0 : unsent;
}

static bool has_timed_out(struct relayd_link *link)
{
	u64 flush_start = __atomic_load_n(&link->flush_start, __ATOMIC_RELAXED),
	    now;
	int unsent = count_unsent(link->fds[RELAYD_CONTROL]) +
		     count_unsent(link->fds[RELAYD_DATA]);

	if (unsent != link->unsent) {
		link->unsent = unsent;
		relayd_link_note_progress(link);
	}
	now = clock_ns(CLOCK_MONOTONIC);
	if (flush_start && now - flush_start > FLUSH_TIMEOUT_NS)
		return true;
	return (flush_start || !link->is_established) &&
	       now - max_u64(link->last_progress, flush_start) >
		       STALL_TIMEOUT_NS;
}

static int pending_error(int fd)
{
	socklen_t size = sizeof(int);
	int error = 0;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
	return -error;
}

/*
 * Polls @wanted and both connections. Returns 1 if @wanted is ready, 0 after
 * @timeout, or a negative errno if a connection is broken.
 */
static int poll_link(const struct relayd_link *link, struct pollfd wanted,
		     const struct timespec *timeout)
{
	struct pollfd fds[] = { { link->fds[RELAYD_CONTROL], POLLRDHUP },
				{ link->fds[RELAYD_DATA], POLLRDHUP },
				wanted };
	size_t i;

	ppoll(fds, ARRAY_SIZE(fds), timeout, NULL);
	if (fds[NR_RELAYD_CHANNELS].revents)
		return 1;
	for (i = 0; i < NR_RELAYD_CHANNELS; i++)
		if (fds[i].revents)
			return pending_error(fds[i].fd) ?: -ECONNRESET;
	return 0;
}

static int wait_for(struct relayd_link *link, int fd, short events)
{
	static const struct timespec interval = { 0, POLL_INTERVAL_NS };
	int ret;

	while (!(ret = poll_link(link, (struct pollfd){ fd, events },
				 &interval)))
		if (has_timed_out(link))
			return -ETIMEDOUT;
	return ret < 0 ? ret : 0;
}

/*
 * Sleeps for @ns, which must be less than a second, while the collector works.
 * Fails if the collector has timed out or a connection breaks.
 */
int relayd_link_pause(struct relayd_link *link, u64 ns)
{
	return has_timed_out(link) ?
		       -ETIMEDOUT :
		       poll_link(link, (struct pollfd){ -1 },
				 &(struct timespec){ 0, (long)ns });
}

/*
 * Waits until @wake_fd is readable or @timeout_ms has passed. A negative
 * @timeout_ms means no timeout. Fails if a connection breaks. It may also be
 * called while the link is closed.
 */
int relayd_link_wait_for_work(struct relayd_link *link, int wake_fd,
			      int timeout_ms)
{
	const struct timespec timeout = { timeout_ms / 1000,
					  timeout_ms % 1000 * (long)NS_PER_MS };
	int ret = poll_link(link, (struct pollfd){ wake_fd, POLLIN },
			    timeout_ms < 0 ? NULL : &timeout);

	return ret < 0 ? ret : 0;
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

static void set_socket_options(int fd, enum relayd_channel channel)
{
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	/*
	 * On the data connection, TCP_USER_TIMEOUT would also abort a
	 * connection whose receive window is merely full.
	 */
	if (channel != RELAYD_CONTROL)
		return;
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_S);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_S);
	set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, DEAD_HOST_MS);
}

/* @host is an IPv4 or IPv6 address. On failure, call relayd_link_close(). */
int relayd_link_connect(struct relayd_link *link, enum relayd_channel channel,
			const struct addrinfo *host, u16 port)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address;
	int fd = socket(host->ai_family,
			SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	link->fds[channel] = fd;
	set_socket_options(fd, channel);
	memcpy(&address, host->ai_addr,
	       min_u64(host->ai_addrlen, sizeof(address)));
	if (host->ai_family == AF_INET)
		address.v4.sin_port = htons(port);
	else
		address.v6.sin6_port = htons(port);

	relayd_link_note_progress(link);
	if (connect(fd, &address.any, host->ai_addrlen) && errno != EINPROGRESS)
		return -errno;
	return wait_for(link, fd, POLLOUT) ?: pending_error(fd);
}

void relayd_link_close(struct relayd_link *link)
{
	close_fd(&link->fds[RELAYD_DATA]);
	close_fd(&link->fds[RELAYD_CONTROL]);
	link->is_established = false;
}

/* Sends all of @parts, and modifies the iovecs as it goes. */
int relayd_link_send(struct relayd_link *link, enum relayd_channel channel,
		     struct iovec *parts, int count)
{
	int fd = link->fds[channel], err = 0;

	while (count && !err) {
		struct msghdr message = { .msg_iov = parts,
					  .msg_iovlen = count };
		ssize_t done = sendmsg(fd, &message, MSG_NOSIGNAL);

		if (done >= 0)
			skip_written(&parts, &count, done);
		else if (errno == EAGAIN || errno == EINTR)
			err = wait_for(link, fd, POLLOUT);
		else
			err = -errno;
		/*
		 * A complete control request is not progress, because polling
		 * a stalled collector would then never time out.
		 */
		if (done > 0 && (count || channel == RELAYD_DATA))
			relayd_link_note_progress(link);
	}
	return err;
}

/*
 * Reads @size bytes from the control connection, which carries all replies. The
 * caller decides whether the reply counts as progress.
 */
int relayd_link_receive(struct relayd_link *link, void *data, size_t size)
{
	int fd = link->fds[RELAYD_CONTROL], err = 0;

	while (size && !err) {
		ssize_t done = recv(fd, data, size, 0);

		if (done > 0) {
			data = (char *)data + done;
			size -= done;
		} else if (done && (errno == EAGAIN || errno == EINTR)) {
			err = wait_for(link, fd, POLLIN);
		} else {
			err = done ? -errno : -ECONNRESET;
		}
	}
	return err;
}

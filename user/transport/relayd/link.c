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

/* How long a collector may do nothing, at the start and at the end. */
#define SILENCE_NS (5 * NS_PER_S)
/* How long one that is merely slow may hold the end up. */
#define HURRY_NS (60 * NS_PER_S)
#define TICK_NS (250 * NS_PER_MS)
/* These find a host that is gone. One that is stalled still answers them. */
#define KEEPALIVE_S 5
#define DEAD_HOST_MS 30000

void relayd_link_note_progress(struct relayd_link *link)
{
	link->last_progress = clock_ns(CLOCK_MONOTONIC);
}

/* For any thread: from now on, no wait is without end. */
void relayd_link_hurry(struct relayd_link *link)
{
	__atomic_store_n(&link->hurry_since, clock_ns(CLOCK_MONOTONIC),
			 __ATOMIC_RELAXED);
}

static int count_unsent(int fd)
{
	int unsent;

	return ioctl(fd, SIOCOUTQ, &unsent) ? 0 : unsent;
}

static bool is_overdue(struct relayd_link *link)
{
	u64 hurry = __atomic_load_n(&link->hurry_since, __ATOMIC_RELAXED), now;
	int unsent = count_unsent(link->fds[RELAYD_CONTROL]) +
		     count_unsent(link->fds[RELAYD_DATA]);

	if (unsent != link->unsent) {
		link->unsent = unsent;
		relayd_link_note_progress(link);
	}
	now = clock_ns(CLOCK_MONOTONIC);
	if (hurry && now - hurry > HURRY_NS)
		return true;
	return (hurry || !link->is_patient) &&
	       now - max_u64(link->last_progress, hurry) > SILENCE_NS;
}

static int pending_error(int fd)
{
	socklen_t size = sizeof(int);
	int error = 0;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
	return -error;
}

/* Returns 1 if @wanted is ready, 0 after @timeout, or why the link is broken. */
static int watch(const struct relayd_link *link, struct pollfd wanted,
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
	static const struct timespec tick = { 0, TICK_NS };
	int ret;

	while (!(ret = watch(link, (struct pollfd){ fd, events }, &tick)))
		if (is_overdue(link))
			return -ETIMEDOUT;
	return ret < 0 ? ret : 0;
}

/* Waits for less than a second, for a collector that is at work. */
int relayd_link_pause(struct relayd_link *link, u64 ns)
{
	return is_overdue(link) ? -ETIMEDOUT :
				  watch(link, (struct pollfd){ -1 },
					&(struct timespec){ 0, (long)ns });
}

/* Waits for work; a negative @timeout_ms is none. The link may be closed. */
int relayd_link_rest(struct relayd_link *link, int wake_fd, int timeout_ms)
{
	const struct timespec timeout = { timeout_ms / 1000,
					  timeout_ms % 1000 * (long)NS_PER_MS };
	int ret = watch(link, (struct pollfd){ wake_fd, POLLIN },
			timeout_ms < 0 ? NULL : &timeout);

	return ret < 0 ? ret : 0;
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

static void tune(int fd, enum relayd_channel channel)
{
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	/* On the data connection, these would also end one that is only full. */
	if (channel != RELAYD_CONTROL)
		return;
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_S);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_S);
	set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, DEAD_HOST_MS);
}

/* @host is an IPv4 or IPv6 address. relayd_link_close() follows a failure. */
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
	tune(fd, channel);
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
	link->is_patient = false;
}

/* Uses @parts up. */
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
		if (done > 0 && (count || channel == RELAYD_DATA))
			relayd_link_note_progress(link);
	}
	return err;
}

/* Only the control connection has replies. Whether one is progress, it says. */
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

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <sys/socket.h>

#include "capture/forks.h"
#include "capture/proc.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"

/* This is a limit, not an allocation. Each queued message uses about 1 KiB. */
#define QUEUE_SIZE (32 * MIB)
#define DATA_OFFSET (NLMSG_HDRLEN + sizeof(struct cn_msg))

/**
 * struct fork_watch - a subscription to the process connector
 * @groups: receives the thread group of each new task
 * @fd: the netlink socket; -1 if the connector is not available
 * @lock: held from receiving a message until @groups is updated, so that
 *        another thread cannot find the queue empty and @groups stale
 * @has_overflowed: the user has been warned that messages were dropped
 */
struct fork_watch {
	struct thread_groups *groups;
	int fd;
	pthread_mutex_t lock;
	bool has_overflowed;
};

static bool subscribe(int fd, enum proc_cn_mcast_op op)
{
	u8 message[DATA_OFFSET + sizeof(op)] = {};
	const struct nlmsghdr header = { .nlmsg_len = sizeof(message),
					 .nlmsg_type = NLMSG_DONE };
	const struct cn_msg address = { .id = { CN_IDX_PROC, CN_VAL_PROC },
					.len = sizeof(op) };

	memcpy(message, &header, sizeof(header));
	memcpy(message + NLMSG_HDRLEN, &address, sizeof(address));
	memcpy(message + DATA_OFFSET, &op, sizeof(op));
	return send(fd, message, sizeof(message), 0) > 0;
}

static int open_connector(void)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK,
					     .nl_groups = CN_IDX_PROC };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_CONNECTOR);
	const int size = QUEUE_SIZE;

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size));
	if (bind(fd, (const struct sockaddr *)&address, sizeof(address)) ||
	    !subscribe(fd, PROC_CN_MCAST_LISTEN))
		close_fd(&fd);
	return fd;
}

/* Handles one message. Returns false if the queue is empty. */
static bool take_message(struct fork_watch *watch)
{
	u8 message[DATA_OFFSET + sizeof(struct proc_event)] = {};
	struct proc_event event;

	if (recv(watch->fd, message, sizeof(message), 0) < 0) {
		if (errno != ENOBUFS)
			return false;
		if (!watch->has_overflowed)
			warning("tasks are created too fast to track without the module, so CTF shows some threads as processes");
		watch->has_overflowed = true;
	}
	memcpy(&event, message + DATA_OFFSET, sizeof(event));
	if (event.what == PROC_EVENT_FORK)
		thread_groups_join(watch->groups,
				   event.event_data.fork.child_pid,
				   event.event_data.fork.child_tgid);
	return true;
}

void fork_watch_catch_up(void *opaque)
{
	struct fork_watch *watch = opaque;

	pthread_mutex_lock(&watch->lock);
	while (watch->fd >= 0 && take_message(watch))
		;
	pthread_mutex_unlock(&watch->lock);
}

/*
 * Keeps @groups up to date until fork_watch_close(). Without the process
 * connector, @groups gets at most the tasks that exist now.
 */
struct fork_watch *fork_watch_open(struct thread_groups *groups)
{
	struct fork_watch *watch = xzalloc(sizeof(*watch));
	const struct ringtap_task *task;
	struct task_list tasks = {};

	*watch = (struct fork_watch){ groups, -1, PTHREAD_MUTEX_INITIALIZER };
	if (in_initial_pid_namespace()) {
		watch->fd = open_connector();
		proc_list_tasks(&tasks);
	}
	if (watch->fd < 0)
		note("with neither the module nor the process connector, CTF shows new threads as processes");

	vec_for_each(task, &tasks)
		thread_groups_join(groups, task->tid, task->tgid);
	free(tasks.items);
	thread_groups_set_source(groups, fork_watch_catch_up, watch);
	return watch;
}

void fork_watch_close(struct fork_watch *watch)
{
	if (!watch)
		return;
	thread_groups_set_source(watch->groups, NULL, NULL);
	/*
	 * Before Linux 6.6, the kernel keeps sending messages after a plain
	 * close().
	 */
	if (watch->fd >= 0)
		subscribe(watch->fd, PROC_CN_MCAST_IGNORE);
	close_fd(&watch->fd);
	free(watch);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the groups of new threads without the module. A thread may be gone from
 * /proc long before its fork is read, but the kernel's process connector has
 * queued a message by the time of that event.
 */
#ifndef RINGTAP_CAPTURE_FORKS_H
#define RINGTAP_CAPTURE_FORKS_H

#include "schema/groups.h"

struct fork_watch;

struct fork_watch *fork_watch_open(struct thread_groups *groups);
void fork_watch_catch_up(void *watch);
void fork_watch_close(struct fork_watch *watch);

#endif /* RINGTAP_CAPTURE_FORKS_H */

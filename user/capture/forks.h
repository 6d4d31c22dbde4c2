/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the thread group of each new thread without the module. A thread may
 * disappear from /proc long before its fork event is read. The kernel's process
 * connector, however, has already queued a message when that event is written.
 */
#ifndef RINGTAP_CAPTURE_FORKS_H
#define RINGTAP_CAPTURE_FORKS_H

#include "schema/groups.h"

struct fork_watch;

struct fork_watch *fork_watch_open(struct thread_groups *groups);
void fork_watch_catch_up(void *watch);
void fork_watch_close(struct fork_watch *watch);

#endif /* RINGTAP_CAPTURE_FORKS_H */

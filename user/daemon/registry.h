/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each background recording has an entry: a directory in run_dir() that its
 * daemon keeps locked. The entry holds the daemon's socket, FIFO and log, and
 * finally its exit status.
 */
#ifndef RINGTAP_DAEMON_REGISTRY_H
#define RINGTAP_DAEMON_REGISTRY_H

#include <sys/un.h>

#include "util/buf.h"

enum entry_state {
	ENTRY_NONE,
	ENTRY_ALIVE,
	ENTRY_FINISHED,
	ENTRY_FAILED,
	ENTRY_KILLED,
};

int registry_check_name(const char *name);
void registry_mend_name(char *name);
int registry_check_access(void);
struct sockaddr_un registry_address(const char *name);

/* For the daemon, which keeps the entry's descriptor open until it exits. */
int registry_claim(const char *name);
int registry_make_early_requests(int entry_fd);
int registry_open_early_requests(const char *name);
int registry_open_log(int entry_fd);
void registry_write_exit_status(int entry_fd, int status);
void registry_remove(const char *name);

/* For the commands that query or control a daemon. */
void registry_list(struct strings *names);
enum entry_state registry_state(const char *name);
void registry_wait(const char *name);
int registry_collect(const char *name);

#endif /* RINGTAP_DAEMON_REGISTRY_H */

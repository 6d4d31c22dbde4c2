/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each background recording has a folder in RUN_DIR, which its daemon keeps
 * locked. That holds its socket, its messages and, in the end, its exit status.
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
int registry_check_access(void);
struct sockaddr_un registry_address(const char *name);

/* For a daemon. It holds the descriptor until it ends. */
int registry_claim(const char *name);
int registry_make_early_requests(int entry_fd);
int registry_open_early_requests(const char *name);
int registry_open_log(int entry_fd);
void registry_note_exit(int entry_fd, int status);
void registry_withdraw(const char *name);

/* For the other commands. */
void registry_list(struct strings *names);
enum entry_state registry_state(const char *name);
void registry_wait(const char *name);
void registry_read_log(const char *name, struct buf *log);
int registry_collect(const char *name);

#endif /* RINGTAP_DAEMON_REGISTRY_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Leaves a process behind, once it has shown that it works. */
#ifndef RINGTAP_DAEMON_DETACH_H
#define RINGTAP_DAEMON_DETACH_H

/* In the child, the pipe on which it says so; in the foreground, -1. */
struct detachment {
	int ready_fd;
};

int detach_begin(struct detachment *detachment);
int detach_complete(struct detachment *detachment, int log_fd);
void notify_service_manager(void);

#endif /* RINGTAP_DAEMON_DETACH_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Forks a daemon. The parent exits only once the daemon's setup is done. */
#ifndef RINGTAP_DAEMON_DETACH_H
#define RINGTAP_DAEMON_DETACH_H

/*
 * @ready_fd is the pipe on which the child reports that it is ready. It is -1
 * with --foreground.
 */
struct detachment {
	int ready_fd;
};

int detach_begin(struct detachment *detachment);
int detach_complete(struct detachment *detachment, int log_fd);
void notify_service_manager(void);

#endif /* RINGTAP_DAEMON_DETACH_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes out a snapshot that a daemon sends through a pipe. */
#ifndef RINGTAP_DAEMON_RECEIVER_H
#define RINGTAP_DAEMON_RECEIVER_H

#include "record/target.h"

int receive_snapshot(int pipe_fd, const struct target *output);

#endif /* RINGTAP_DAEMON_RECEIVER_H */

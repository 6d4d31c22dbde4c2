/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that runs during a recording. */
#ifndef RINGTAP_RECORD_WORKLOAD_H
#define RINGTAP_RECORD_WORKLOAD_H

#include <sys/types.h>

#include "util/mem.h"

/**
 * struct workload - all zeros is none
 * @argv: the command
 * @pid: its process; 0 once that has been waited for
 * @socket: tells the process to go on, and brings back why it could not
 * @launched: it was told to
 * @status: as from waitpid(), once it has ended
 */
struct workload {
	char **argv;
	pid_t pid;
	int socket;
	bool launched;
	int status;
};

int workload_prepare(struct workload *workload, char **argv, const char *user);
int workload_launch(struct workload *workload);
bool workload_has_ended(struct workload *workload);
void workload_end(struct workload *workload, bool was_interrupted);

#endif /* RINGTAP_RECORD_WORKLOAD_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that runs during a recording. */
#ifndef RINGTAP_RECORD_WORKLOAD_H
#define RINGTAP_RECORD_WORKLOAD_H

#include <sys/types.h>

#include "util/mem.h"

/**
 * struct workload - the command; all zeros if there is none
 * @argv: the command and its arguments
 * @pid: the child process; 0 once it has been reaped
 * @socket: a byte sent here makes the child exec; it replies with errno on
 *          failure
 * @launched: the exec has succeeded
 * @status: the status from waitpid(), once the child has exited
 */
struct workload {
	char **argv;
	pid_t pid;
	int socket;
	bool launched;
	int status;
};

int workload_prepare(struct workload *workload, char **argv, const char *user,
		     bool uses_stderr);
int workload_launch(struct workload *workload);
bool workload_has_ended(struct workload *workload);
void workload_end(struct workload *workload, bool was_interrupted);

#endif /* RINGTAP_RECORD_WORKLOAD_H */

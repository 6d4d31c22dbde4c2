/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a recording's undo logs in a file, so that tracefs is put back even if
 * the recorder is killed: at once by a guard process, or else by the next run.
 */
#ifndef RINGTAP_FTRACE_JOURNAL_H
#define RINGTAP_FTRACE_JOURNAL_H

#include <sys/types.h>

#include "util/mem.h"

/**
 * struct journal - of this process
 * @path: its file; NULL if none could be made
 * @fd: that file, which is locked for as long as the process lives
 * @guard: the process that waits for that lock, or 0
 */
struct journal {
	char *path;
	int fd;
	pid_t guard;
};

void journal_open(struct journal *journal);
void journal_close(struct journal *journal, bool keep);
unsigned int journals_replay(bool kept_too);
unsigned int journals_end_owners(void);

#endif /* RINGTAP_FTRACE_JOURNAL_H */

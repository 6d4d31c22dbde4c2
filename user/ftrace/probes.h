/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FTRACE_PROBES_H
#define RINGTAP_FTRACE_PROBES_H

#include "ftrace/config.h"
#include "ftrace/undo.h"

/**
 * struct probes - the kprobes and uprobes of one recording
 * @log: removes each probe that has no mark yet
 * @lock_fds: shared locks that stop other ringtap processes from removing the
 *            probes
 */
struct probes {
	struct undo_log log;
	VEC(int) lock_fds;
};

int probes_define(struct probes *probes, struct event_requests *requests);
void probes_release(struct probes *probes, size_t nr_kept);
void probes_close(struct probes *probes, bool keep);
unsigned int probes_remove_unused(bool kept_too);

#endif /* RINGTAP_FTRACE_PROBES_H */

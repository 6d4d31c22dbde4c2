/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FTRACE_PROBES_H
#define RINGTAP_FTRACE_PROBES_H

#include "ftrace/config.h"
#include "ftrace/undo.h"

/**
 * struct probes - those of one recording
 * @log: removes a probe for as long as it has no mark
 * @lock_fds: keep other ringtaps from removing them
 */
struct probes {
	struct undo_log log;
	VEC(int) lock_fds;
};

int probes_define(struct probes *probes, struct event_requests *requests);
void probes_close(struct probes *probes, bool keep);
unsigned int probes_remove_unused(bool kept_too);

#endif /* RINGTAP_FTRACE_PROBES_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looks after kernel.ftrace_enabled, the switch of ftrace's hooks in functions.
 * While it is 0, function tracers and most kprobes record nothing, and nothing
 * says so. A kprobe that is disabled then also leaves a stale flag, over which the
 * kernel later gives up function tracing until the next boot.
 */
#ifndef RINGTAP_FTRACE_HOOKS_H
#define RINGTAP_FTRACE_HOOKS_H

#include "ftrace/config.h"
#include "ftrace/instance.h"

/**
 * struct hooks - one recording's hold on the switch
 * @log: puts it back
 * @claim_fd: tells other ringtaps how this one needs it; or -1
 * @are_needed: it needs them on
 */
struct hooks {
	struct undo_log log;
	int claim_fd;
	bool are_needed;
};

int hooks_set(struct hooks *hooks, const struct instance *instance,
	      const struct ftrace_config *config);
bool hooks_are_missing(const struct hooks *hooks);
void hooks_reenable(struct hooks *hooks);
void hooks_close(struct hooks *hooks, bool keep);

#endif /* RINGTAP_FTRACE_HOOKS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sets and restores kernel.ftrace_enabled, which controls ftrace's hooks at
 * function entry. While the sysctl is 0, function tracers and most kprobes
 * silently record nothing. Disabling a kprobe in that state also leaves a stale
 * flag, which later makes the kernel turn off function tracing until the next
 * boot.
 */
#ifndef RINGTAP_FTRACE_HOOKS_H
#define RINGTAP_FTRACE_HOOKS_H

#include "ftrace/config.h"
#include "ftrace/instance.h"

/**
 * struct hooks - one recording's use of kernel.ftrace_enabled
 * @log: restores the sysctl
 * @claim_fd: from ftrace_enabled_claim(), or -1
 * @are_needed: the recording needs the sysctl to be 1
 */
struct hooks {
	struct undo_log log;
	int claim_fd;
	bool are_needed;
};

int hooks_set(struct hooks *hooks, const struct instance *instance,
	      const struct ftrace_config *config);
int hooks_extend(struct hooks *hooks, const struct instance *instance,
		 const struct ftrace_config *config);
bool hooks_are_missing(const struct hooks *hooks);
void hooks_reenable(struct hooks *hooks);
void hooks_close(struct hooks *hooks, bool keep);

#endif /* RINGTAP_FTRACE_HOOKS_H */

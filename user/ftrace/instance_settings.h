/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the options of a command line that a recording and `ringtap set` share. */
#ifndef RINGTAP_FTRACE_INSTANCE_SETTINGS_H
#define RINGTAP_FTRACE_INSTANCE_SETTINGS_H

#include "ftrace/config.h"
#include "ftrace/instance.h"

int instance_check_options(const struct instance *instance,
			   const struct ftrace_config *config);
int instance_set_options(const struct instance *instance,
			 const struct ftrace_config *config);
int instance_set_cpus(const struct instance *instance, struct cpus *cpus);
int instance_set_pids(const struct instance *instance, const char *file,
		      const struct pids *pids);
int instance_set_size(const struct instance *instance, u64 size);
void instance_remember_sizes(const struct instance *instance);
int set_cmdlines_size(struct undo_log *log, u64 count);

#endif /* RINGTAP_FTRACE_INSTANCE_SETTINGS_H */

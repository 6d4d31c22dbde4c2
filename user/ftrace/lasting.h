/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Configures ftrace itself, for `ringtap set` without a recording. The journal is
 * kept as for -k, so the settings last until `ringtap reset`.
 */
#ifndef RINGTAP_FTRACE_LASTING_H
#define RINGTAP_FTRACE_LASTING_H

#include "ftrace/hooks.h"
#include "ftrace/probes.h"

struct lasting_instance {
	struct instance instance;
	struct hooks hooks;
};

/**
 * struct lasting - the changes of one command
 * @journal: stores the steps of all undo logs
 * @log: the undo log of all the instances
 * @probes: the probes that the command has defined
 * @instances: the instances, which stay locked until lasting_close()
 */
struct lasting {
	struct journal journal;
	struct undo_log log;
	struct probes probes;
	VEC(struct lasting_instance) instances;
};

int lasting_open(struct lasting *lasting);
int lasting_configure(struct lasting *lasting, struct ftrace_config *config);
void lasting_close(struct lasting *lasting, bool keep);
int lasting_stop(const char *name);
bool lasting_uses_top(void);

#endif /* RINGTAP_FTRACE_LASTING_H */

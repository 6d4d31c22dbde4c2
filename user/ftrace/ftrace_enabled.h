/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds out who depends on the sysctl kernel.ftrace_enabled, which all users of
 * ftrace share. hooks.c decides which value a recording needs.
 */
#ifndef RINGTAP_FTRACE_FTRACE_ENABLED_H
#define RINGTAP_FTRACE_FTRACE_ENABLED_H

#include "util/mem.h"

#define FTRACE_ENABLED_PATH "/proc/sys/kernel/ftrace_enabled"

/*
 * A claim shows other ringtap processes which value a recording needs. It is a
 * read lock on the byte at this offset in the tracefs file enabled_functions.
 */
enum ftrace_enabled_claim {
	CLAIM_OFF,
	CLAIM_ON,
};

int ftrace_enabled_claim(enum ftrace_enabled_claim claim);
bool ftrace_enabled_is_claimed(enum ftrace_enabled_claim claim);
bool ftrace_enabled_is_needed(void);
int ftrace_enabled_restore(const char *value);

#endif /* RINGTAP_FTRACE_FTRACE_ENABLED_H */

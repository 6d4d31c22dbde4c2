/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Puts ftrace back to its state at boot, whoever has changed it. None of this can be
 * undone, so only the options of `ringtap reset` ask for it.
 */
#ifndef RINGTAP_FTRACE_RESET_H
#define RINGTAP_FTRACE_RESET_H

#include "ftrace/instance.h"

int reset_instance(const struct instance *instance);
int dynamic_kinds_parse(const char *name, u32 *kinds);
unsigned int remove_dynamic_events(u32 kept_kinds);

#endif /* RINGTAP_FTRACE_RESET_H */

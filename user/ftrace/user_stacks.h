/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes ftrace record a user stack after each event of an instance. */
#ifndef RINGTAP_FTRACE_USER_STACKS_H
#define RINGTAP_FTRACE_USER_STACKS_H

#include "ftrace/instance.h"

int user_stacks_enable(const struct instance *instance);

#endif /* RINGTAP_FTRACE_USER_STACKS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Removes what ringtap has left in tracefs, by what the kernel alone knows. */
#ifndef RINGTAP_FTRACE_LEFTOVERS_H
#define RINGTAP_FTRACE_LEFTOVERS_H

#include "util/mem.h"

unsigned int leftovers_clear(bool kept_too);

#endif /* RINGTAP_FTRACE_LEFTOVERS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Removes what dead recorders left in tracefs. This needs no journal file: it
 * uses only the marks and the journal copies, which are in the kernel.
 */
#ifndef RINGTAP_FTRACE_LEFTOVERS_H
#define RINGTAP_FTRACE_LEFTOVERS_H

#include "util/mem.h"

unsigned int leftovers_clear(bool kept_too);

#endif /* RINGTAP_FTRACE_LEFTOVERS_H */

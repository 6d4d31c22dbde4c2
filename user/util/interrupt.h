/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Defers SIGINT, SIGTERM and SIGHUP, so that a command that writes files can
 * stop, clean up, and then terminate with the same signal.
 */
#ifndef RINGTAP_UTIL_INTERRUPT_H
#define RINGTAP_UTIL_INTERRUPT_H

#include <stdbool.h>

bool interrupt_catch(void);
void interrupt_release(void);
void interrupt_ignore_once(void);
bool interrupt_is_pending(void);
void interrupt_begin_stream(void);
void interrupt_end_stream(void);
void interrupt_deliver(void);

#endif /* RINGTAP_UTIL_INTERRUPT_H */

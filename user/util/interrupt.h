/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets work on files stop at a signal, clean up, and then die of that signal. */
#ifndef RINGTAP_UTIL_INTERRUPT_H
#define RINGTAP_UTIL_INTERRUPT_H

#include <stdbool.h>

void interrupt_catch(void);
void interrupt_ignore_once(void);
bool interrupt_is_pending(void);
void interrupt_begin_stream(void);
void interrupt_end_stream(void);
void interrupt_deliver(void);

#endif /* RINGTAP_UTIL_INTERRUPT_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Inspects the top instance, which all programs share. */
#ifndef RINGTAP_FTRACE_TOP_H
#define RINGTAP_FTRACE_TOP_H

#include "util/mem.h"

const char *top_why_active(void);
const char *top_why_in_use(void);
bool top_is_being_read(void);
bool top_is_on(void);
int top_turn_on(void);
int top_claim_switch(void);
bool top_was_turned_off(bool *was_on);
int top_watch_writes(void);
void top_take_writes(int fd);
unsigned int top_count_marker_copies(void);
u64 top_count_markers(void);

#endif /* RINGTAP_FTRACE_TOP_H */

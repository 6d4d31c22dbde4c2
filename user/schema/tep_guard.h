/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent runs print formats, which are small programs, with few checks:
 * a damaged one can divide by zero or read anywhere. That ends the work in
 * any case, and this makes it end with what was printed so far and a message.
 */
#ifndef RINGTAP_SCHEMA_TEP_GUARD_H
#define RINGTAP_SCHEMA_TEP_GUARD_H

#include "schema/class.h"

/* libtraceevent may read a stack, or a record's padding, past its end. */
#define RECORD_SLACK 128

void tep_guard_install(const struct buf *output, const size_t *written);
void tep_guard_enter(const struct event_class *class);
void tep_guard_leave(void);
int tep_guard_run(int (*work)(void *context), void *context);

#endif /* RINGTAP_SCHEMA_TEP_GUARD_H */

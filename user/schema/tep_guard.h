/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent runs print formats, which are small programs, with few checks.
 * A damaged format can divide by zero or read from any address. The process
 * cannot continue after that, but this guard lets it write its pending output
 * and an error message before it exits.
 *
 * Put tep_guard_enter() and tep_guard_leave() around calls to libtraceevent.
 */
#ifndef RINGTAP_SCHEMA_TEP_GUARD_H
#define RINGTAP_SCHEMA_TEP_GUARD_H

#include "schema/class.h"

/*
 * libtraceevent can read past the end of a record, for a stack trace or for
 * padding. Callers put this many zero bytes after each record.
 */
#define RECORD_SLACK 128

void tep_guard_install(const struct buf *output, const size_t *written);
void tep_guard_set_leftovers(const char *file, const char *directory);
void tep_guard_enter(const struct event_class *class);
void tep_guard_leave(void);
int tep_guard_run(int (*work)(void *context), void *context);

#endif /* RINGTAP_SCHEMA_TEP_GUARD_H */

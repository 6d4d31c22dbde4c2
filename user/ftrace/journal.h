/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stores a recording's undo logs in a file, so that tracefs is restored even if
 * the recorder is killed. A guard process does that immediately. If the guard
 * is killed too, the next run of ringtap does it.
 */
#ifndef RINGTAP_FTRACE_JOURNAL_H
#define RINGTAP_FTRACE_JOURNAL_H

#include "ftrace/undo.h"

void journal_open(struct journal *journal);
void journal_close(struct journal *journal, bool keep);
bool kept_journals_have(const char *start);
unsigned int journals_replay(bool kept_too);
unsigned int journals_stop_recorders(void);

#endif /* RINGTAP_FTRACE_JOURNAL_H */

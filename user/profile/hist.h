/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts events and functions by their callers, as `trace-cmd hist` does. */
#ifndef RINGTAP_PROFILE_HIST_H
#define RINGTAP_PROFILE_HIST_H

#include "model/event_reader.h"

int hist_events(struct event_reader *reader, bool joins_tasks, struct buf *out);

#endif /* RINGTAP_PROFILE_HIST_H */

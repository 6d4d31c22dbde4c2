/* SPDX-License-Identifier: GPL-2.0-only */
/* `report -w`: the time from each task's wake-up to its switch, as trace-cmd measures it. */
#ifndef RINGTAP_REPORT_WAKEUPS_H
#define RINGTAP_REPORT_WAKEUPS_H

#include "model/event_reader.h"

struct wakeups;

struct wakeups *wakeups_open(struct event_reader *reader);
void wakeups_follow(struct wakeups *wakeups, const struct event *event,
		    struct buf *out);
void wakeups_print_summary(const struct wakeups *wakeups, struct buf *out);
void wakeups_close(struct wakeups *wakeups);

#endif /* RINGTAP_REPORT_WAKEUPS_H */

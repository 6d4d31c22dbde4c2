/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that go with CONTROL_SET and CONTROL_LIST_EVENTS, whose texts have no
 * fixed size. A file is a series of items: a letter, a text and a NUL.
 */
#ifndef RINGTAP_DAEMON_EVENT_FILES_H
#define RINGTAP_DAEMON_EVENT_FILES_H

#include "record/lane_list.h"

/* On failure, these log an error and return -1. */
int change_file_write(int fd, const struct ftrace_config *change);
int change_file_read(int fd, struct buf *text, struct ftrace_config *change);
int events_file_write(int fd, const struct recorded_events *events);
int events_file_read(int fd, struct recorded_events *events);

#endif /* RINGTAP_DAEMON_EVENT_FILES_H */

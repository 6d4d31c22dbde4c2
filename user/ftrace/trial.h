/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tries filters and triggers in a temporary instance. They cannot be tried where
 * events are being recorded: ftrace drops an event's old filter even if it refuses
 * the new one, and a trigger may fire before the next one is refused.
 */
#ifndef RINGTAP_FTRACE_TRIAL_H
#define RINGTAP_FTRACE_TRIAL_H

#include "ftrace/select.h"

int try_filters_and_triggers(const struct event_requests *requests,
			     const struct selection *selection);

#endif /* RINGTAP_FTRACE_TRIAL_H */

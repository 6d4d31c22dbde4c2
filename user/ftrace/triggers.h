/* SPDX-License-Identifier: GPL-2.0-only */
/* What the text of an event trigger says. */
#ifndef RINGTAP_FTRACE_TRIGGERS_H
#define RINGTAP_FTRACE_TRIGGERS_H

#include "util/mem.h"

static inline bool trigger_is_hist(const char *trigger)
{
	return starts_with(trigger, "hist:");
}

static inline bool trigger_switches_tracing(const char *trigger)
{
	return starts_with(trigger, "traceon") ||
	       starts_with(trigger, "traceoff");
}

bool triggers_are_alike(const char *a, const char *b);
char *trigger_switched_event(const char *trigger);
bool trigger_removes(const char *removal, const char *trigger);
bool trigger_continues_hist(const char *trigger);
char *trigger_paused(const char *trigger);
const char *stack_trigger_condition(const char *trigger);

#endif /* RINGTAP_FTRACE_TRIGGERS_H */

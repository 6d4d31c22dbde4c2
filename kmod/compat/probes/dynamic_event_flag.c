// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.15, a dynamic event keeps a count where others name their module. */
#include <linux/trace_events.h>

int probe = TRACE_EVENT_FL_DYNAMIC;

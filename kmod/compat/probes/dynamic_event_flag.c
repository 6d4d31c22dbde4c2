// SPDX-License-Identifier: GPL-2.0-only
/*
 * Since 5.15, dynamic events have this flag, and keep a reference count in the
 * field where other events have their module pointer.
 */
#include <linux/trace_events.h>

int probe = TRACE_EVENT_FL_DYNAMIC;

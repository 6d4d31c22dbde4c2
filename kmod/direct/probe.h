/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The code that a probe runs before and after the kernel's TP_fast_assign().
 *
 * A probe disables interrupts before it touches per-CPU data, so it is safe
 * whether or not its caller is preemptible. The probe cannot migrate, an RCU
 * grace period waits for it, and only an NMI or a tracepoint inside the probe
 * can nest.
 *
 * The outermost probe on a CPU is the "owner", and only the owner writes to
 * that CPU's stream. A nested probe stores its record in a backlog, which the
 * owner encodes before it returns. A probe never takes a lock, sleeps,
 * allocates memory or wakes up a task directly.
 */
#ifndef RINGTAP_DIRECT_PROBE_H
#define RINGTAP_DIRECT_PROBE_H

#include <linux/sizes.h>
#include <linux/trace_events.h>

#include "../compat/entry.h"

#define DIRECT_MAX_RECORD SZ_4K

struct ringtap_direct_event;

void *ringtap_probe_begin(const struct ringtap_direct_event *event,
			  const struct task_struct *other);
void ringtap_probe_end(void *record, size_t size);

/*
 * The body of a general probe. The statements in @assign fill in `entry`. If
 * the event is about a second task, @other is that task, and otherwise NULL.
 *
 * @size is computed with interrupts disabled, because the kernel's code for it
 * expects that preemption is disabled.
 */
#define RINGTAP_PROBE_RECORD(event, other, type, size, assign...) \
	do {                                                      \
		type *entry = ringtap_probe_begin(event, other);  \
		size_t __size;                                    \
		if (!entry)                                       \
			break;                                    \
		__size = (size);                                  \
		if (likely(__size <= DIRECT_MAX_RECORD)) {        \
			assign;                                   \
		}                                                 \
		ringtap_probe_end(entry, __size);                 \
	} while (0)

#endif /* RINGTAP_DIRECT_PROBE_H */

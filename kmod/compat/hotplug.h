/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives older kernels what a wake-up needs to know while a CPU goes. */
#ifndef RINGTAP_COMPAT_HOTPLUG_H
#define RINGTAP_COMPAT_HOTPLUG_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>

#include "features.h"

#ifndef HAVE_DYING_CPU
#define cpu_dying(cpu) (!cpu_online(cpu))
/* The caller then waits for the work, which does no harm if it is idle. */
#define irq_work_is_busy(work) ((void)(work), true)
#endif

#endif /* RINGTAP_COMPAT_HOTPLUG_H */

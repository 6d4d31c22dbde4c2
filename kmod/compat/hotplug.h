/* SPDX-License-Identifier: GPL-2.0-only */
/* Provides the CPU hotplug and irq_work helpers that older kernels lack. */
#ifndef RINGTAP_COMPAT_HOTPLUG_H
#define RINGTAP_COMPAT_HOTPLUG_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>

#include "features.h"

#ifndef HAVE_DYING_CPU
#define cpu_dying(cpu) (!cpu_online(cpu))
/* Always report busy. Waiting for work that is idle does no harm. */
#define irq_work_is_busy(work) ((void)(work), true)
#endif

#endif /* RINGTAP_COMPAT_HOTPLUG_H */

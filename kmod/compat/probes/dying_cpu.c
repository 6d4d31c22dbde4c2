// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.13, cpu_dying() reports whether a CPU is going offline. */
#include <linux/cpumask.h>

typeof(cpu_dying) *probe;

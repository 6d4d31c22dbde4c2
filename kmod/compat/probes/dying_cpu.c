// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.13, the kernel says which CPUs are on their way offline. */
#include <linux/cpumask.h>

typeof(cpu_dying) *probe;

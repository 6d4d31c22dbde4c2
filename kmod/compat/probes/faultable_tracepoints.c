// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.13, the probes of system calls may sleep. */
#include <linux/tracepoint.h>

typeof(tracepoint_is_faultable) *probe;

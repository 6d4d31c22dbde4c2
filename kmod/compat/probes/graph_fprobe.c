// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.14, an fprobe uses the function graph tracer's hooks. */
#include <linux/fprobe.h>

#ifndef CONFIG_FPROBE
#error "This kernel has no fprobes."
#endif

static_assert(offsetof(struct fprobe, hlist_array));

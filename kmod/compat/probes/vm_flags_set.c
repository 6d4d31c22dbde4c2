// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.3, a mapping's flags are changed through a function. */
#include <linux/mm.h>

typeof(vm_flags_set) *probe;

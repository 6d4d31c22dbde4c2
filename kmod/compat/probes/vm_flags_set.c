// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.3, the flags of a VMA must be changed with vm_flags_set(). */
#include <linux/mm.h>

typeof(vm_flags_set) *probe;

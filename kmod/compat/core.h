/* SPDX-License-Identifier: GPL-2.0-only */
/* Provides newer core kernel interfaces on kernels that lack them. */
#ifndef RINGTAP_COMPAT_CORE_H
#define RINGTAP_COMPAT_CORE_H

#include <linux/mm.h>
#include <linux/string.h>
#include <linux/workqueue.h>

#include "features.h"

#ifndef HAVE_DEFAULT_WORKQUEUE
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifndef memset_startat
#define memset_startat(object, value, member)                         \
	({                                                            \
		__auto_type __object = (object);                      \
		size_t __start = offsetof(typeof(*__object), member); \
		memset((u8 *)__object + __start, value,               \
		       sizeof(*__object) - __start);                  \
	})
#endif

#endif /* RINGTAP_COMPAT_CORE_H */

// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.19, some system call entry events include user memory. */
#include <trace/syscall.h>

size_t probe = offsetof(struct syscall_metadata, user_mask);

// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.19, the entries of some system calls hold user memory. */
#include <trace/syscall.h>

size_t probe = offsetof(struct syscall_metadata, user_mask);

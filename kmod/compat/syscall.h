/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the system call arguments whose user memory ftrace records. */
#ifndef RINGTAP_COMPAT_SYSCALL_H
#define RINGTAP_COMPAT_SYSCALL_H

#include <trace/syscall.h>

#include "features.h"

/* Returns one bit for each argument whose user memory is recorded. */
static inline unsigned int compat_user_mask(const struct syscall_metadata *call)
{
#ifdef HAVE_SYSCALL_USER_MEMORY
	return call->user_mask;
#else
	return 0;
#endif
}

/*
 * Returns the index of the argument that holds the size of the user memory, or
 * -1 if the memory is a string.
 */
static inline int compat_user_size_arg(const struct syscall_metadata *call)
{
#ifdef HAVE_SYSCALL_USER_MEMORY
	return call->user_arg_size;
#else
	return -1;
#endif
}

#endif /* RINGTAP_COMPAT_SYSCALL_H */

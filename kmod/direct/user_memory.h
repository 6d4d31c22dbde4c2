/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_USER_MEMORY_H
#define RINGTAP_DIRECT_USER_MEMORY_H

#include "../compat/syscall.h"
#include "../uapi/ringtap.h"

#define USER_MEMORY_MAX_ARGS 3
/* Appended to a string that was truncated. */
#define USER_MEMORY_ELLIPSIS "..."
/*
 * ftrace always reads up to this many bytes, even if it keeps fewer, and keeps
 * nothing if that read faults.
 */
#define USER_MEMORY_READ_SIZE \
	(RINGTAP_MAX_USER_BYTES + sizeof(USER_MEMORY_ELLIPSIS))

/**
 * struct ringtap_user_memory - user memory that a system call's arguments refer
 * to
 * @count: number of arguments that were read
 * @size: bytes that they add to the record, including their __data_loc words
 * @sizes: size of each entry of @data
 * @data: for each argument, a NUL-terminated string or raw bytes
 */
struct ringtap_user_memory {
	unsigned int count;
	unsigned int size;
	u16 sizes[USER_MEMORY_MAX_ARGS];
	char data[USER_MEMORY_MAX_ARGS][USER_MEMORY_READ_SIZE];
};

void ringtap_user_memory_read(struct ringtap_user_memory *memory,
			      const struct syscall_metadata *call,
			      const unsigned long *args, size_t limit);
void ringtap_user_memory_put(const struct ringtap_user_memory *memory,
			     u8 *record, size_t offset);

#endif /* RINGTAP_DIRECT_USER_MEMORY_H */

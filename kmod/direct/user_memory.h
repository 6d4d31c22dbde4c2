/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_USER_MEMORY_H
#define RINGTAP_DIRECT_USER_MEMORY_H

#include "../compat/syscall.h"
#include "../uapi/ringtap.h"

#define USER_MEMORY_MAX_ARGS 3
/* What stands for the rest of a string that was cut. */
#define USER_MEMORY_ELLIPSIS "..."
/* ftrace reads this much, whatever it keeps, and keeps nothing after a fault. */
#define USER_MEMORY_READ_SIZE \
	(RINGTAP_MAX_USER_BYTES + sizeof(USER_MEMORY_ELLIPSIS))

/**
 * struct ringtap_user_memory - what the arguments of one system call point at
 * @count: how many arguments were followed
 * @size: the bytes that they add to a record, locators included
 * @sizes: of each one's data
 * @data: each one's string, with its NUL, or bytes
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

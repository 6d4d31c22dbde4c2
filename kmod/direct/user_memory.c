// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies the paths and buffers that a system call's arguments point to into its
 * record. The rules for truncating and sanitising them are the same as
 * ftrace's.
 */
#include <linux/ctype.h>
#include <linux/uaccess.h>

#include "../codec/encode.h"
#include "user_memory.h"

static size_t read_string(char *text, const char __user *from, size_t limit)
{
	long length = strncpy_from_user(text, from, USER_MEMORY_READ_SIZE);
	size_t i;

	if (length < 0)
		return 0;
	for (i = 0; i < length && i < limit; i++)
		if (!isprint(text[i]))
			text[i] = '.';
	if (length > limit) {
		memcpy(text + limit, USER_MEMORY_ELLIPSIS,
		       sizeof(USER_MEMORY_ELLIPSIS));
		return limit + sizeof(USER_MEMORY_ELLIPSIS);
	}
	text[length] = '\0';
	return length + 1;
}

static size_t read_bytes(char *bytes, const char __user *from, size_t size,
			 size_t limit)
{
	size = min(size, USER_MEMORY_READ_SIZE);
	return copy_from_user(bytes, from, size) ? 0 : min(size, limit);
}

/**
 * ringtap_user_memory_read() - read the user memory that ftrace would record
 * @memory: receives the data
 * @call: the system call. At most USER_MEMORY_MAX_ARGS of its arguments may be
 *        marked as pointing to user memory.
 * @args: the values of all its arguments
 * @limit: bytes to keep for each argument; at most RINGTAP_MAX_USER_BYTES
 *
 * Context: the task that makes the system call. May sleep on a page fault.
 */
void ringtap_user_memory_read(struct ringtap_user_memory *memory,
			      const struct syscall_metadata *call,
			      const unsigned long *args, size_t limit)
{
	int size_arg = compat_user_size_arg(call);
	unsigned int mask;

	memory->count = 0;
	memory->size = 0;
	for (mask = compat_user_mask(call); mask; mask &= mask - 1) {
		const char __user *from = (const char __user *)args[__ffs(mask)];
		char *data = memory->data[memory->count];
		size_t size = 0;

		if (limit && size_arg < 0)
			size = read_string(data, from, limit);
		else if (limit)
			size = read_bytes(data, from, args[size_arg], limit);
		memory->sizes[memory->count++] = size;
		memory->size += sizeof(u32) + size;
	}
}

/*
 * Writes a __data_loc word for each argument at @offset in @record, followed by
 * the data of all arguments.
 */
void ringtap_user_memory_put(const struct ringtap_user_memory *memory,
			     u8 *record, size_t offset)
{
	u8 *out = record + offset + memory->count * sizeof(u32);
	unsigned int i;

	for (i = 0; i < memory->count; i++) {
		store_u32(record + offset + i * sizeof(u32),
			  memory->sizes[i] << 16 | (out - record));
		out = ringtap_put_bytes(out, (const u8 *)memory->data[i],
					memory->sizes[i]);
	}
}

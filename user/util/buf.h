/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_BUF_H
#define RINGTAP_UTIL_BUF_H

#include "util/mem.h"

/*
 * A growable byte buffer. A zeroed struct is an empty buffer. Once @data is
 * allocated, a NUL always follows its @size bytes. open_memstream() cannot
 * replace this, because callers read, edit and truncate the data in place.
 */
struct buf {
	char *data;
	size_t size;
	size_t capacity;
};

char *buf_reserve(struct buf *buf, size_t more);
void buf_resize(struct buf *buf, size_t size);
void buf_add(struct buf *buf, const void *data, size_t size);
void buf_puts(struct buf *buf, const char *text);
void buf_printf(struct buf *buf, const char *format, ...) __printf(2, 3);
void buf_add_number(struct buf *buf, u64 value);
void buf_add_hex(struct buf *buf, const u8 *bytes, size_t size);
void buf_add_visible(struct buf *buf, const char *text, size_t size,
		     const char *allowed_controls);
void buf_add_name(struct buf *buf, const char *name);
void buf_add_visible_json(struct buf *buf, const char *json);
void buf_add_shell_word(struct buf *buf, const char *word);
void buf_add_shell_path(struct buf *buf, const char *path);
void buf_free(struct buf *buf);

#define __autobuf __attribute__((cleanup(buf_free)))

static inline const char *buf_text(const struct buf *buf)
{
	return buf->data ?: "";
}

#endif /* RINGTAP_UTIL_BUF_H */

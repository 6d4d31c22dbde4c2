// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/bytes.h"

/* Overwrites the @size bytes at @at. */
void dat_set_number(struct dat_bytes *out, size_t at, u64 value, size_t size)
{
	bool is_big = out->is_foreign != RINGTAP_BIG_ENDIAN;
	u8 *bytes = (u8 *)out->buf.data + at;
	size_t i;

	for (i = 0; i < size; i++)
		bytes[i] = value >> 8 * (is_big ? size - 1 - i : i);
}

void dat_put_number(struct dat_bytes *out, u64 value, size_t size)
{
	buf_resize(&out->buf, out->buf.size + size);
	dat_set_number(out, out->buf.size - size, value, size);
}

/* Appends @text and its NUL. */
void dat_put_string(struct dat_bytes *out, const char *text)
{
	buf_add(&out->buf, text, strlen(text) + 1);
}

/* Appends the length of @text, and then @text. */
void dat_put_text(struct dat_bytes *out, const struct buf *text,
		  size_t length_size)
{
	dat_put_number(out, text->size, length_size);
	buf_add(&out->buf, text->data, text->size);
}

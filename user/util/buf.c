// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/buf.h"

/*
 * Returns a pointer to at least @more free bytes after the data. After writing
 * there, call buf_resize() to make those bytes part of the data.
 */
char *buf_reserve(struct buf *buf, size_t more)
{
	if (!buf->data || buf->size + more >= buf->capacity) {
		buf->capacity = max_u64(2 * buf->capacity,
					buf->size + more + 1);
		buf->data = xrealloc(buf->data, buf->capacity);
		buf->data[buf->size] = '\0';
	}
	return buf->data + buf->size;
}

void buf_resize(struct buf *buf, size_t size)
{
	buf_reserve(buf, size > buf->size ? size - buf->size : 0);
	buf->size = size;
	buf->data[size] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t size)
{
	char *end = buf_reserve(buf, size);

	if (size)
		memcpy(end, data, size);
	end[size] = '\0';
	buf->size += size;
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args, args_copy;
	int length;

	va_start(args, format);
	va_copy(args_copy, args);
	length = vsnprintf(NULL, 0, format, args);
	if (length > 0) {
		vsnprintf(buf_reserve(buf, length), length + 1, format,
			  args_copy);
		buf->size += length;
	}
	va_end(args_copy);
	va_end(args);
}

/* Appends @value in decimal, several times as fast as buf_printf() would. */
void buf_add_number(struct buf *buf, u64 value)
{
	char digits[sizeof("18446744073709551615")];
	char *end = digits + sizeof(digits), *at = end;

	do {
		*--at = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	buf_add(buf, at, end - at);
}

/* Appends two lower-case digits for each byte. */
void buf_add_hex(struct buf *buf, const u8 *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	for (; size; size--, bytes++)
		buf_add(buf,
			(char[]){ digits[*bytes >> 4], digits[*bytes & 15] },
			2);
}

/*
 * Returns the length of the printable UTF-8 character at @text, or 0 if there
 * is none. mbrtowc() and iswprint() are not used because they depend on the
 * locale, and a small system may have no UTF-8 locale.
 */
static size_t printable_length(const u8 *text, size_t size)
{
	static const u32 lowest[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t length, i;
	u32 code;

	if (*text < 0x80)
		return *text >= ' ' && *text != 0x7f;
	if (*text < 0xc0 || *text > 0xf4)
		return 0;

	length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
	if (length > size)
		return 0;
	code = *text & (0x7f >> length);
	for (i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < lowest[length] || code > 0x10ffff ||
	    (code >= 0xd800 && code < 0xe000))
		return 0;
	/* These change the direction of the text after them. */
	if ((code >= 0x202a && code <= 0x202e) ||
	    (code >= 0x2066 && code <= 0x2069))
		return 0;
	return length;
}

static void add_escaped(struct buf *buf, const char *text, size_t size,
			const char *allowed_controls, const char *escape_prefix)
{
	const char *end = text + size;

	while (text < end) {
		size_t length = printable_length((const u8 *)text, end - text);

		if (!length && *text && strchr(allowed_controls, *text))
			length = 1;
		if (length)
			buf_add(buf, text, length);
		else
			buf_printf(buf, "%s%02x", escape_prefix, (u8)*text);
		text += length ?: 1;
	}
}

/*
 * Appends @text, with control characters and invalid UTF-8 escaped as \xNN. The
 * characters in @allowed_controls are not escaped.
 */
void buf_add_visible(struct buf *buf, const char *text, size_t size,
		     const char *allowed_controls)
{
	add_escaped(buf, text, size, allowed_controls, "\\x");
}

/* Adds text from a trace, which must stay on one line. */
void buf_add_name(struct buf *buf, const char *name)
{
	buf_add_visible(buf, name, strlen(name), "");
}

/*
 * Adds serialized JSON, and writes control characters and invalid UTF-8 as
 * \u00NN. A JSON reader then takes each such byte as a Latin-1 character.
 */
void buf_add_visible_json(struct buf *buf, const char *json)
{
	add_escaped(buf, json, strlen(json), "\n", "\\u00");
}

/* Adds a space and @word, in quotes if a shell would need them. */
void buf_add_shell_word(struct buf *buf, const char *word)
{
	bool is_plain = *word;
	const char *at;

	for (at = word; *at; at++)
		is_plain &= isalnum((u8)*at) || strchr("+,-./:=@_", *at);
	buf_puts(buf, is_plain ? " " : " '");
	for (at = word; *at; at++) {
		if (*at == '\'')
			buf_puts(buf, "'\\''");
		else
			buf_add(buf, at, 1);
	}
	buf_puts(buf, is_plain ? "" : "'");
}

/* Like buf_add_shell_word(), and keeps @path from looking like an option. */
void buf_add_shell_path(struct buf *buf, const char *path)
{
	char *word __autofree = xasprintf("%s%s", *path == '-' ? "./" : "",
					  path);

	buf_add_shell_word(buf, word);
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

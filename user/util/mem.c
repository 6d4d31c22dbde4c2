// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/mem.h"

/* Returns @memory, or exits if it is NULL. */
void *check_allocation(void *memory)
{
	if (!memory) {
		fputs("ringtap: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *xzalloc(size_t size)
{
	return check_allocation(calloc(1, size ?: 1));
}

void *xrealloc(void *old, size_t size)
{
	return check_allocation(realloc(old, size ?: 1));
}

char *xstrndup(const char *text, size_t limit)
{
	return check_allocation(strndup(text, limit));
}

char *xstrdup(const char *text)
{
	return check_allocation(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return check_allocation(vasprintf(&text, format, args) < 0 ? NULL :
								     text);
}

char *xasprintf(const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

/*
 * Makes room for one more item. The capacity is not stored, because it is
 * always at least @count rounded up to a power of two.
 */
void *vec_grow(void *items, size_t count, size_t item_size)
{
	if (items && count & (count - 1))
		return items;
	return xrealloc(items, (count ? 2 * count : 1) * item_size);
}

void strings_add(struct strings *list, const char *text)
{
	vec_push(list, xstrdup(text));
}

bool strings_have(const struct strings *list, const char *text)
{
	char **item;

	vec_for_each(item, list)
		if (streq(*item, text))
			return true;
	return false;
}

/*
 * Splits @text at any of @separators, and adds the non-empty pieces to @list.
 * strtok_r() is not used because it would modify @text.
 */
void strings_split(struct strings *list, const char *text,
		   const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		vec_push(list, xstrndup(text, length));
		text += length;
	}
}

void strings_free(struct strings *list)
{
	char **item;

	vec_for_each(item, list)
		free(*item);
	free(list->items);
	*list = (struct strings){};
}

/* Replaces each character other than a letter or a digit with an underscore. */
void make_identifier(char *text)
{
	for (; *text; text++)
		if (!isalnum((u8)*text))
			*text = '_';
}

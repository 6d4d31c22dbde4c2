/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocators that exit the program on failure, and growable arrays. */
#ifndef RINGTAP_UTIL_MEM_H
#define RINGTAP_UTIL_MEM_H

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "codec/base.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(member_ptr, type, member) \
	((type *)((char *)(member_ptr)-offsetof(type, member)))
#define __printf(format_index, first_arg) \
	__attribute__((format(printf, format_index, first_arg)))

#define KIB 1024ull
#define MIB (1024 * KIB)

void *check_allocation(void *memory) __attribute__((returns_nonnull));
void *xzalloc(size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t size) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t limit) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) __printf(1, 0)
	__attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __printf(1, 2)
	__attribute__((returns_nonnull));

void free_pointee(void *pointer);
/* Frees the variable when it goes out of scope. */
#define __autofree __attribute__((cleanup(free_pointee)))

/*
 * A growable array. A zeroed struct is an empty array. vec_push() may
 * reallocate @items, which invalidates pointers to them.
 */
#define VEC(type)             \
	struct {              \
		type *items;  \
		size_t count; \
	}

void *vec_grow(void *items, size_t count, size_t item_size)
	__attribute__((returns_nonnull));

#define vec_push(vec, ...)                                          \
	do {                                                        \
		(vec)->items = vec_grow((vec)->items, (vec)->count, \
					sizeof(*(vec)->items));     \
		(vec)->items[(vec)->count] = (__VA_ARGS__);         \
		(vec)->count++;                                     \
	} while (0)

#define vec_for_each(item, vec)     \
	for ((item) = (vec)->items; \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

struct strings {
	char **items;
	size_t count;
};

void strings_add(struct strings *list, const char *text);
bool strings_have(const struct strings *list, const char *text);
void strings_split(struct strings *list, const char *text,
		   const char *separators);
void strings_free(struct strings *list);

void make_identifier(char *text);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

/* Returns the low @size bytes of @value as a signed number. @size is 1 to 8. */
static inline s64 sign_extend(u64 value, size_t size)
{
	unsigned int unused_bits = 64 - 8 * size;

	return (s64)(value << unused_bits) >> unused_bits;
}

/*
 * Unlike MIN(), MAX() and roundup() of <sys/param.h>, these evaluate each argument
 * once, and always compute in 64 bits.
 */
static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u64 round_up(u64 value, u64 step)
{
	return (value + step - 1) / step * step;
}

#endif /* RINGTAP_UTIL_MEM_H */

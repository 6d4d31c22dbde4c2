/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts a VEC(), and searches a sorted one. */
#ifndef RINGTAP_UTIL_SORT_H
#define RINGTAP_UTIL_SORT_H

#include "util/mem.h"

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* qsort() must not be given the NULL of an empty array. */
#define vec_sort(vec, compare)                                 \
	do {                                                   \
		if ((vec)->count)                              \
			qsort((vec)->items, (vec)->count,      \
			      sizeof(*(vec)->items), compare); \
	} while (0)

/*
 * Returns the last item that does not sort after @key, or NULL. bsearch() finds
 * only an equal item.
 */
static inline const void *find_last(const void *items, size_t count,
				    size_t item_size, const void *key,
				    int (*compare)(const void *, const void *))
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare((const char *)items + middle * item_size, key) > 0)
			high = middle;
		else
			low = middle + 1;
	}
	return low ? (const char *)items + (low - 1) * item_size : NULL;
}

#define vec_find_last(vec, key, compare)                                  \
	find_last((vec)->items, (vec)->count, sizeof(*(vec)->items), key, \
		  compare)

#endif /* RINGTAP_UTIL_SORT_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from byte strings to pointers. uthash does the work. */
#ifndef RINGTAP_UTIL_MAP_H
#define RINGTAP_UTIL_MAP_H

#include "util/mem.h"

/* A zeroed struct is an empty map. It copies its keys, and owns no value. */
struct map {
	struct map_entry *entries;
};

void *map_find(const struct map *map, const void *key, size_t size);
/* The map must not have @key yet. */
void map_add(struct map *map, const void *key, size_t size, void *value);
/* These return the value that they remove, or NULL if there is none. */
void *map_remove(struct map *map, const void *key, size_t size);
void *map_remove_oldest(struct map *map);
/* Removes all keys. If @free_value is not NULL, it is called for each value. */
void map_clear(struct map *map, void (*free_value)(void *value));

#endif /* RINGTAP_UTIL_MAP_H */

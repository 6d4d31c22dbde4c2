// SPDX-License-Identifier: GPL-2.0-only
#define uthash_malloc(size) xzalloc(size)
#include <uthash.h>

#include "util/map.h"

struct map_entry {
	UT_hash_handle hh;
	void *value;
	char key[];
};

static struct map_entry *find_entry(const struct map *map, const void *key,
				    size_t size)
{
	struct map_entry *entry;

	HASH_FIND(hh, map->entries, key, size, entry);
	return entry;
}

void *map_find(const struct map *map, const void *key, size_t size)
{
	const struct map_entry *entry = find_entry(map, key, size);

	return entry ? entry->value : NULL;
}

void map_add(struct map *map, const void *key, size_t size, void *value)
{
	struct map_entry *entry = xzalloc(sizeof(*entry) + size);

	entry->value = value;
	memcpy(entry->key, key, size);
	HASH_ADD_KEYPTR(hh, map->entries, entry->key, size, entry);
}

static void *remove_entry(struct map *map, struct map_entry *entry)
{
	void *value;

	if (!entry)
		return NULL;
	value = entry->value;
	HASH_DELETE(hh, map->entries, entry);
	free(entry);
	return value;
}

void *map_remove(struct map *map, const void *key, size_t size)
{
	return remove_entry(map, find_entry(map, key, size));
}

void *map_remove_oldest(struct map *map)
{
	return remove_entry(map, map->entries);
}

void map_clear(struct map *map, void (*free_value)(void *value))
{
	while (map->entries) {
		void *value = map_remove_oldest(map);

		if (free_value)
			free_value(value);
	}
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks up a field by name once for each event class, and caches the result. */
#ifndef RINGTAP_MODEL_FIELD_CACHE_H
#define RINGTAP_MODEL_FIELD_CACHE_H

#include "schema/class.h"

/**
 * struct field_query - a field that a caller wants to read
 * @events: a pattern that selects event classes; see pattern_matches()
 * @name: the kernel's name for the field
 */
struct field_query {
	char *events;
	char *name;
};

struct field_queries {
	struct field_query *items;
	size_t count;
};

/* For one class, the result of each query: a field, or NULL. */
struct class_fields {
	const struct field **items;
	size_t count;
};

/**
 * struct field_cache - the results for one trace
 * @queries: belongs to the caller, who may add to it at any time
 * @by_id: indexed by the id of a class
 */
struct field_cache {
	const struct field_queries *queries;
	VEC(struct class_fields) by_id;
};

u32 field_queries_add(struct field_queries *queries, const char *events,
		      const char *name);
void field_queries_free(struct field_queries *queries);

const struct field *field_cache_find(struct field_cache *cache,
				     const struct event_class *class,
				     u32 query);
void field_cache_free(struct field_cache *cache);

#endif /* RINGTAP_MODEL_FIELD_CACHE_H */

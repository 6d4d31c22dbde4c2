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

/* No record is this long, so a check of the record's size rejects the field. */
#define NO_QUICK_ACCESS (~0u)

/**
 * struct field_access - the result of one query for one class
 * @field: the field, or NULL if the class does not match or lacks it
 * @integer_end: for an integer in native byte order, the offset after it;
 *               otherwise NO_QUICK_ACCESS
 * @int_end: the same for an integer of 32 bits
 * @comm_end: the same for text in an array of RINGTAP_COMM_SIZE bytes
 * @unused_bits: 64, less the bits of the integer
 * @is_signed: the integer is signed
 */
struct field_access {
	const struct field *field;
	u32 integer_end;
	u32 int_end;
	u32 comm_end;
	u8 unused_bits;
	bool is_signed;
};

#define NO_FIELD_ACCESS                                                 \
	{                                                               \
		NULL, NO_QUICK_ACCESS, NO_QUICK_ACCESS, NO_QUICK_ACCESS \
	}

/* For one class, the results of the first queries. */
struct class_fields {
	struct field_access *items;
	size_t count;
};

/**
 * struct field_cache - the results for one trace
 * @queries: belongs to the caller, who may add to it at any time
 * @by_id: indexed by the id of a class; it never moves
 * @nr_ids: one more than the highest id that has results
 */
struct field_cache {
	const struct field_queries *queries;
	struct class_fields *by_id;
	u32 nr_ids;
};

u32 field_queries_add(struct field_queries *queries, const char *events,
		      const char *name);
void field_queries_free(struct field_queries *queries);

void field_cache_init(struct field_cache *cache,
		      const struct field_queries *queries);
void field_cache_fill(struct field_cache *cache,
		      const struct event_class *class);
void field_cache_free(struct field_cache *cache);

#endif /* RINGTAP_MODEL_FIELD_CACHE_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "model/field_cache.h"
#include "schema/pattern.h"

/* Returns the index of the query. The same arguments give the same index. */
u32 field_queries_add(struct field_queries *queries, const char *events,
		      const char *name)
{
	const struct field_query *known;

	vec_for_each(known, queries)
		if (streq(known->events, events) && streq(known->name, name))
			return known - queries->items;
	vec_push(queries,
		 (struct field_query){ xstrdup(events), xstrdup(name) });
	return queries->count - 1;
}

void field_queries_free(struct field_queries *queries)
{
	struct field_query *query;

	vec_for_each(query, queries) {
		free(query->events);
		free(query->name);
	}
	free(queries->items);
}

void field_cache_init(struct field_cache *cache,
		      const struct field_queries *queries)
{
	*cache = (struct field_cache){
		queries, xzalloc(RINGTAP_EXTENDED_ID * sizeof(*cache->by_id))
	};
}

static struct field_access look_up(const struct event_class *class,
				   const struct field_query *query)
{
	struct field_access access = NO_FIELD_ACCESS;
	const struct field *field;

	if (pattern_matches(query->events, class->system, class->name))
		access.field = event_class_find_field(class, query->name);
	field = access.field;
	if (field && field->form == FIELD_INTEGER && !field_is_swapped(field)) {
		access.integer_end = field->op.offset + field->width;
		access.unused_bits = 64 - 8 * field->width;
		access.is_signed = field->is_signed;
		if (field->width == sizeof(s32))
			access.int_end = access.integer_end;
	}
	if (field && field_is_text(field) &&
	    field->op.kind <= RINGTAP_OP_TEXT &&
	    field->op.size == RINGTAP_COMM_SIZE)
		access.comm_end = field->op.offset + RINGTAP_COMM_SIZE;
	return access;
}

/* Looks up the queries that have no result for @class yet. */
void field_cache_fill(struct field_cache *cache,
		      const struct event_class *class)
{
	struct class_fields *fields = &cache->by_id[class->plan->id];

	cache->nr_ids = max_u64(cache->nr_ids, class->plan->id + 1);
	while (fields->count < cache->queries->count)
		vec_push(fields,
			 look_up(class, &cache->queries->items[fields->count]));
}

void field_cache_free(struct field_cache *cache)
{
	while (cache->nr_ids)
		free(cache->by_id[--cache->nr_ids].items);
	free(cache->by_id);
}

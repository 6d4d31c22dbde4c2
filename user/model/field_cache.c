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

static const struct field *look_up(const struct event_class *class,
				   const struct field_query *query)
{
	return pattern_matches(query->events, class->system, class->name) ?
		       event_class_find_field(class, query->name) :
		       NULL;
}

const struct field *field_cache_find(struct field_cache *cache,
				     const struct event_class *class, u32 query)
{
	struct class_fields *fields;

	while (cache->by_id.count <= class->plan->id)
		vec_push(&cache->by_id, (struct class_fields){});
	fields = &cache->by_id.items[class->plan->id];
	while (fields->count <= query)
		vec_push(fields,
			 look_up(class, &cache->queries->items[fields->count]));
	return fields->items[query];
}

void field_cache_free(struct field_cache *cache)
{
	struct class_fields *fields;

	vec_for_each(fields, &cache->by_id)
		free(fields->items);
	free(cache->by_id.items);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "merge/part.h"
#include "model/encoder.h"
#include "util/log.h"

/*
 * A few parts stay open, because a writer may come back to them for each CPU. The
 * others are closed, so that a thousand chunks need no more memory than ten.
 */
#define MAX_UNUSED_PARTS 4

/* Call part_release() once for each call that succeeds. */
int part_open(struct merge *merge, struct part *part,
	      const struct input_options *options)
{
	if (!part->input) {
		part->input = open_trace(part->path, options);
		if (!part->input)
			return -1;
		part->classes =
			xzalloc(RINGTAP_EXTENDED_ID * sizeof(*part->classes));
		merge->nr_open++;
	}
	part->users++;
	return 0;
}

static bool is_same_class(const struct event_class *a,
			  const struct event_class *b)
{
	return a && a->context == b->context && a->long_size == b->long_size &&
	       event_class_same_format(a, b);
}

/* Returns the merged trace's copy of @old, or NULL if there is no id left for one. */
static const struct event_class *copy_class(struct schema *schema,
					    const struct event_class *old)
{
	struct event_class **known, *class;
	u32 id = old->plan->id;

	if (is_same_class(schema_find(schema, id), old))
		return schema_find(schema, id);
	vec_for_each(known, &schema->classes)
		if (is_same_class(*known, old))
			return *known;

	if (schema_find(schema, id))
		for (id = RINGTAP_EXTENDED_ID - 1;
		     id && schema_find(schema, id);)
			id--;
	class = schema_find(schema, id) ? NULL : event_class_copy(old);
	if (!class)
		return NULL;
	class->type = id;
	event_class_set_id(class, id);
	return schema_add(schema, class);
}

/* @class belongs to @part, which is open. Returns NULL after a message. */
const struct merged_class *part_find_class(struct merge *merge,
					   const struct part *part,
					   const struct event_class *class)
{
	struct merged_class *merged = &part->classes[class->plan->id];

	if (likely(merged->class))
		return merged;
	merged->class = copy_class(&merge->input.trace.schema, class);
	if (!merged->class) {
		log_error(
			0,
			"cannot add %s: the traces have more than %u kinds of event",
			part->path, RINGTAP_EXTENDED_ID - 1);
		return NULL;
	}
	merged->is_alike = plans_are_alike(merged->class->plan, class->plan);
	return merged;
}

void part_close(struct merge *merge, struct part *part)
{
	if (!part->input)
		return;
	part->input->close(part->input);
	part->input = NULL;
	free(part->classes);
	merge->nr_open--;
}

void part_release(struct merge *merge, struct part *part)
{
	if (!--part->users && merge->nr_open > MAX_UNUSED_PARTS)
		part_close(merge, part);
}

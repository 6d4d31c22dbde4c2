// SPDX-License-Identifier: GPL-2.0-only
#include "merge/part.h"
#include "model/encoder.h"
#include "util/log.h"

/*
 * A few parts stay open, because a writer may come back to them for each CPU. The
 * others are closed, so that a thousand chunks need no more memory than ten.
 */
#define MAX_UNUSED_PARTS 4

/* Like open_trace(), with the time options of the part's argument. */
struct input *part_open_trace(const struct merge *merge,
			      const struct part *part,
			      const struct input_options *options)
{
	struct input_options own = *options;
	struct input *input;

	own.times = merge->arguments.items[part->argument].times;
	input = open_trace(part->path, &own);
	if (input)
		time_options_apply(&own.times, &input->trace);
	return input;
}

/* Call part_release() once for each call that succeeds. */
int part_open(struct merge *merge, struct part *part,
	      const struct input_options *options)
{
	if (!part->input) {
		part->input = part_open_trace(merge, part, options);
		if (!part->input)
			return -1;
		part->classes =
			xzalloc(RINGTAP_EXTENDED_ID * sizeof(*part->classes));
		merge->nr_open++;
	}
	part->users++;
	return 0;
}

/* Without the items of --context, an output has no use for two classes of one format. */
static u32 kept_context(const struct merge *merge,
			const struct event_class *class)
{
	return !merge->output || merge->output->features & FORMAT_HAS_CONTEXT ?
		       class->context :
		       0;
}

/* Takes ownership of @class, and gives it a free id. Returns NULL if there is none. */
static const struct event_class *add_class(struct schema *schema,
					   struct event_class *class)
{
	u32 id = class->plan->id;

	if (schema_find(schema, id))
		for (id = RINGTAP_EXTENDED_ID - 1;
		     id && schema_find(schema, id);)
			id--;
	if (schema_find(schema, id)) {
		event_class_free(class);
		return NULL;
	}
	class->type = id;
	event_class_set_id(class, id);
	return schema_add(schema, class);
}

/* Returns the merged trace's copy of @old, or NULL if there is no id left for one. */
static const struct event_class *copy_class(struct merge *merge,
					    const struct event_class *old)
{
	struct schema *schema = &merge->input.trace.schema;
	u32 context = kept_context(merge, old);
	struct event_class **known, *copy;

	merge->drops_context |= context != old->context;
	vec_for_each(known, &schema->classes)
		if ((*known)->context == context &&
		    (*known)->long_size == old->long_size &&
		    event_class_same_format(*known, old))
			return *known;
	copy = event_class_copy(old);
	if (!copy)
		return NULL;
	copy->context = context;
	return add_class(schema, copy);
}

/* @class belongs to @part, which is open. Returns NULL after a message. */
const struct merged_class *part_find_class(struct merge *merge,
					   const struct part *part,
					   const struct event_class *class)
{
	struct merged_class *merged = &part->classes[class->plan->id];

	if (likely(merged->class))
		return merged;
	merged->class = copy_class(merge, class);
	if (!merged->class) {
		log_error(
			0,
			"cannot add %s: the traces have more than %u kinds of event",
			part->path, RINGTAP_EXTENDED_ID - 1);
		return NULL;
	}
	merged->is_alike = merged->class->context == class->context &&
			   plans_are_alike(merged->class->plan, class->plan);
	return merged;
}

/*
 * A filter may name a class that has no events. But a small trace.dat has no print
 * format for such a class, so it must not compete with another part's class of that
 * name. merge_add_unused_classes() decides that once all parts are read.
 */
void part_note_unused_classes(struct merge *merge, const struct part *part)
{
	struct event_class **class, *copy;

	vec_for_each(class, &part->input->trace.schema.classes) {
		char *name __autofree = xasprintf("%s:%s", (*class)->system,
						  (*class)->name);

		if (part->classes[(*class)->plan->id].class ||
		    map_find(&merge->unused_classes, name, strlen(name)))
			continue;
		copy = event_class_copy(*class);
		if (copy)
			map_add(&merge->unused_classes, name, strlen(name),
				copy);
	}
}

void merge_add_unused_classes(struct merge *merge)
{
	struct schema *schema = &merge->input.trace.schema;
	struct event_class **used, *class;

	vec_for_each(used, &schema->classes) {
		char *name __autofree = xasprintf("%s:%s", (*used)->system,
						  (*used)->name);

		event_class_free(
			map_remove(&merge->unused_classes, name, strlen(name)));
	}
	while ((class = map_remove_oldest(&merge->unused_classes)))
		add_class(schema, class);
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

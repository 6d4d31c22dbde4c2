// SPDX-License-Identifier: GPL-2.0-only
#include "merge/instances.h"
#include "util/log.h"
#include "util/path.h"

static size_t count_shared_classes(const struct part_stream *a,
				   const struct part_stream *b)
{
	const u16 *left, *right;
	size_t count = 0;

	vec_for_each(left, &a->class_ids)
		vec_for_each(right, &b->class_ids)
			count += a->cpu == b->cpu && *left == *right;
	return count;
}

static bool overlap(const struct part_instance *a,
		    const struct part_instance *b)
{
	return a->first <= b->last && b->first <= a->last;
}

/*
 * Returns true if both have the same kind of event on one CPU at one time, as two
 * recordings that ran together do. In one instance, an event could then be there
 * twice. Two chunks overlap too, but each of their streams is cut at one point.
 */
static bool clash(const struct part_instance *a, const struct part_instance *b)
{
	const struct part_stream *left, *right;

	if (!overlap(a, b))
		return false;
	vec_for_each(left, &a->streams)
		vec_for_each(right, &b->streams)
			if (left->first <= right->last &&
			    right->first <= left->last &&
			    count_shared_classes(left, right))
				return true;
	return false;
}

static size_t count_classes(const struct part_instance *instance)
{
	const struct part_stream *stream;
	size_t count = 0;

	vec_for_each(stream, &instance->streams)
		count += stream->class_ids.count;
	return count;
}

/* Any two recordings may share a few kinds of event, such as markers. */
static bool have_other_events(const struct part_instance *a,
			      const struct part_instance *b)
{
	const struct part_stream *left, *right;
	size_t shared = 0;

	vec_for_each(left, &a->streams)
		vec_for_each(right, &b->streams)
			shared += count_shared_classes(left, right);
	return 2 * shared <= min_u64(count_classes(a), count_classes(b));
}

/* See traces_complement_each_other(). */
bool merge_has_complementary_parts(const struct merge *merge)
{
	const struct part_instance *a, *b;

	vec_for_each(a, &merge->instances)
		for (b = merge->instances.items; b < a; b++)
			if (a->part != b->part && overlap(a, b) &&
			    have_other_events(a, b))
				return true;
	return false;
}

/* Returns true if @instance can join the merged instance of @other, which comes before it. */
static bool can_join(const struct merge *merge,
		     const struct part_instance *instance,
		     const struct part_instance *other)
{
	const struct part_instance *member;

	if (other->machine != instance->machine ||
	    !streq(other->name, instance->name))
		return false;
	for (member = merge->instances.items; member < instance; member++)
		if (member->merged_instance == other->merged_instance &&
		    clash(member, instance))
			return false;
	return true;
}

/* Returns @wanted, with a number if it is in use. The caller frees the result. */
static char *make_name(const struct trace *trace, const char *wanted)
{
	const char *stem = trace_instance_name_is_valid(wanted) &&
					   strlen(wanted) < NAME_MAX - 8 ?
				   wanted :
				   "trace";
	char *name = xstrdup(stem);
	unsigned int number;

	for (number = 2; trace_has_instance(trace, name); number++) {
		free(name);
		name = xasprintf("%s-%u", stem, number);
	}
	return name;
}

/* As in trace-cmd, an instance keeps its name, and a top one is named after its input. */
static u32 add_instance(struct merge *merge,
			const struct part_instance *instance,
			bool is_first_of_argument)
{
	struct trace *trace = &merge->input.trace;
	char *own_name __autofree = path_last_name(instance->part->path);
	const char *name =
		is_first_of_argument ?
			merge->arguments.items[instance->part->argument].name :
			own_name;
	struct trace_instance added = {
		make_name(trace, *instance->name ? instance->name : name),
		merge->instance_names ? instance->clock : trace->clock,
		merge->machines.count > 1 ? &instance->machine->trace : NULL
	};

	vec_push(&trace->instances, added);
	return trace->instances.count;
}

static void place(struct merge *merge, struct part_instance *instance)
{
	bool has_top = has_separate_inputs(merge) || merge->machines.count > 1;
	bool is_first_of_argument = merge->arguments.count > 1;
	const struct part_instance *other;

	for (other = instance; other-- != merge->instances.items;) {
		if (can_join(merge, instance, other)) {
			instance->merged_instance = other->merged_instance;
			return;
		}
		has_top |= !other->merged_instance;
		is_first_of_argument &= *other->name ||
					other->part->argument !=
						instance->part->argument;
	}
	if (has_top || *instance->name)
		instance->merged_instance = add_instance(merge, instance,
							 is_first_of_argument);
}

/* Sets &part_instance.merged_instance, and adds the instances to the merged trace. */
int merge_choose_instances(struct merge *merge)
{
	struct part_instance *instance;

	vec_for_each(instance, &merge->instances) {
		place(merge, instance);
		if (merge->input.trace.instances.count > MAX_INSTANCES)
			return fail(
				"the merged trace would have more than %u instances",
				MAX_INSTANCES);
	}
	return 0;
}

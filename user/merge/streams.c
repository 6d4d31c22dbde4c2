// SPDX-License-Identifier: GPL-2.0-only
#include "merge/part.h"
#include "merge/streams.h"
#include "model/repacker.h"
#include "util/log.h"
#include "util/sort.h"

/* A stream of a part, and the position in it once its time has come. */
struct member {
	const struct part_stream *stream;
	struct stream_cursor cursor;
};

/**
 * struct merged_stream - the events of one CPU in one merged instance
 * @repacker: returns the packets
 * @merge: the merge that it belongs to
 * @machine: the machine of all @members
 * @members: sorted by their first events
 * @nr_ended: the members before this index have all ended
 * @nr_begun: the members from this index on have not been opened
 * @current: the member whose event was taken last, or NULL
 */
struct merged_stream {
	struct repacker repacker;
	struct merge *merge;
	const struct machine *machine;
	VEC(struct member) members;
	size_t nr_ended;
	size_t nr_begun;
	struct member *current;
};

/* Moves @member to its next event. After its last one, its part may be closed. */
static int advance(struct merged_stream *stream, struct member *member)
{
	struct repacker *repacker = &stream->repacker;
	struct stream_cursor *cursor = &member->cursor;
	int ret = stream_cursor_next(cursor);

	if (ret)
		return ret < 0 ? -1 : 0;
	repacker_take_loss(repacker, cursor);
	repacker->end = max_u64(repacker->end,
				merged_ticks(stream->machine, cursor->end));
	buf_free(&cursor->record);
	part_release(stream->merge, member->stream->part);
	return input_advance(&stream->merge->input, member->stream->size);
}

static int begin(struct merged_stream *stream, struct member *member)
{
	const struct input_options options = {
		.salvage = stream->merge->input.options.salvage,
		.is_silent = true,
		.keeps_subbuffers = stream->repacker.keeps_subbuffers,
	};
	const struct part_stream *wanted = member->stream;
	struct input *input;

	if (part_open(stream->merge, wanted->part, &options))
		return -1;
	input = wanted->part->input;
	if (wanted->index >= input->streams.count ||
	    input->streams.items[wanted->index]->cpu != wanted->cpu)
		return fail("%s has changed while it was being read",
			    wanted->part->path);
	member->cursor = (struct stream_cursor){
		input->streams.items[wanted->index], &input->trace.schema
	};
	return advance(stream, member);
}

/* Returns the open member with the earliest event, or NULL. Few are open at a time. */
static struct member *find_earliest(struct merged_stream *stream)
{
	struct member *members = stream->members.items, *earliest = NULL;
	size_t i;

	while (stream->nr_ended < stream->nr_begun &&
	       !members[stream->nr_ended].cursor.class)
		stream->nr_ended++;
	for (i = stream->nr_ended; i < stream->nr_begun; i++)
		if (members[i].cursor.class &&
		    (!earliest || members[i].cursor.rest.begin <
					  earliest->cursor.rest.begin))
			earliest = &members[i];
	return earliest;
}

static int find_event(struct repacker *repacker)
{
	struct merged_stream *stream =
		container_of(repacker, struct merged_stream, repacker);
	struct member *member = stream->current;
	const struct merged_class *merged;

	if (member && advance(stream, member))
		return -1;
	for (member = find_earliest(stream);
	     stream->nr_begun < stream->members.count;
	     member = find_earliest(stream)) {
		struct member *next = &stream->members.items[stream->nr_begun];

		if (member && member->cursor.rest.begin <= next->stream->first)
			break;
		stream->nr_begun++;
		if (begin(stream, next))
			return -1;
	}
	stream->current = member;
	if (!member)
		return 0;

	merged = part_find_class(stream->merge, member->stream->part,
				 member->cursor.class);
	if (!merged)
		return -1;
	repacker_take_loss(repacker, &member->cursor);
	repacker->from = &member->cursor;
	repacker->class = merged->class;
	repacker->is_alike = merged->is_alike;
	repacker->ticks = merged_ticks(stream->machine,
				       member->cursor.rest.begin);
	return 0;
}

static struct merged_stream *to_merged(struct packet_source *source)
{
	return container_of(source, struct merged_stream, repacker.source);
}

static struct merged_stream *find_stream(struct merge *merge,
					 const struct part_instance *instance,
					 u32 cpu)
{
	const struct packet_source description = {
		.cpu = cpu,
		.name = "the merged trace",
		.instance = instance->merged_instance
	};
	struct packet_source **source;
	struct merged_stream *stream;

	vec_for_each(source, &merge->input.streams)
		if ((*source)->cpu == cpu &&
		    (*source)->instance == description.instance)
			return to_merged(*source);
	stream = xzalloc(sizeof(*stream));
	repacker_init(&stream->repacker, &description, find_event);
	stream->repacker.keeps_subbuffers =
		merge->input.options.keeps_subbuffers;
	stream->merge = merge;
	stream->machine = instance->machine;
	vec_push(&merge->input.streams, &stream->repacker.source);
	return stream;
}

static int by_first_event(const void *left, const void *right)
{
	const struct part_stream *a = ((const struct member *)left)->stream;
	const struct part_stream *b = ((const struct member *)right)->stream;

	return compare_u64(a->first, b->first)			 ?:
		       (a->part > b->part) - (a->part < b->part) ?:
		       compare_u64(a->index, b->index);
}

void merge_add_streams(struct merge *merge)
{
	const struct part_instance *instance;
	const struct part_stream *member;
	struct packet_source **source;

	vec_for_each(instance, &merge->instances) {
		vec_for_each(member, &instance->streams) {
			struct merged_stream *stream =
				find_stream(merge, instance, member->cpu);

			vec_push(&stream->members, (struct member){ member });
			stream->repacker.source.size += member->size;
			merge->input.size += member->size;
		}
	}
	vec_for_each(source, &merge->input.streams)
		vec_sort(&to_merged(*source)->members, by_first_event);
}

void merge_free_streams(struct merge *merge)
{
	struct packet_source **source;
	struct member *member;

	vec_for_each(source, &merge->input.streams) {
		struct merged_stream *stream = to_merged(*source);

		vec_for_each(member, &stream->members)
			buf_free(&member->cursor.record);
		free(stream->members.items);
		page_encoder_free(&stream->repacker.encoder);
		free(stream);
	}
	free(merge->input.streams.items);
}

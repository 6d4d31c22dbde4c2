// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "merge/clocks.h"
#include "merge/part.h"
#include "merge/scan.h"
#include "merge/texts.h"
#include "model/repacker.h"
#include "util/log.h"

/* Fills in the times and classes of @stream. Returns 1 if it has an event or a loss. */
static int scan_stream(struct merge *merge, struct part_stream *stream)
{
	const struct input *input = stream->part->input;
	struct stream_cursor cursor = { input->streams.items[stream->index],
					&input->trace.schema };
	bool *is_seen __autofree = xzalloc(RINGTAP_EXTENDED_ID);
	const struct merged_class *merged;
	int ret;

	while ((ret = stream_cursor_next(&cursor)) > 0) {
		stream->last = cursor.rest.begin;
		stream->first = min_u64(stream->first, stream->last);
		if (likely(is_seen[cursor.class->plan->id]))
			continue;
		is_seen[cursor.class->plan->id] = true;
		merged = part_find_class(merge, stream->part, cursor.class);
		if (!merged) {
			ret = -1;
			break;
		}
		vec_push(&stream->class_ids, merged->class->plan->id);
	}
	buf_free(&cursor.record);
	if (!stream->class_ids.count)
		stream->first = stream->last = cursor.end;
	return ret ?: stream->class_ids.count || is_loss(cursor.loss);
}

static const char *name_of_instance(const struct merge *merge,
				    const struct part *part, u32 index)
{
	if (merge->instance_names)
		return merge->instance_names[part->argument];
	return index ? part->input->trace.instances.items[index - 1].name : "";
}

/* @index is that of &packet_source.instance. An empty instance is left out. */
static int scan_instance(struct merge *merge, struct part *part, u32 index)
{
	const struct input *input = part->input;
	struct part_instance instance = { part, .first = END_OF_TRACE };
	int ret = 0;
	size_t i;

	for (i = 0; i < input->streams.count && ret >= 0; i++) {
		const struct packet_source *source = input->streams.items[i];
		struct part_stream stream = { part, i, source->cpu,
					      source->size, END_OF_TRACE };

		ret = source->instance == index ? scan_stream(merge, &stream) :
						  0;
		if (!ret)
			continue;
		instance.first = min_u64(instance.first, stream.first);
		instance.last = max_u64(instance.last, stream.last);
		vec_push(&instance.streams, stream);
	}
	if (!instance.streams.count && !merge->instance_names)
		return 0;

	instance.name = xstrdup(name_of_instance(merge, part, index));
	instance.clock = *trace_clock_of(&input->trace, index);
	instance.machine = machine_find(merge, part, &instance.clock);
	machine_add_texts(instance.machine, &input->trace, instance.first);
	vec_push(&merge->instances, instance);
	return ret < 0 ? -1 : 0;
}

static int scan_part(struct merge *merge, struct part *part)
{
	const struct input *input = part->input;
	const struct trace *trace = &input->trace;
	u32 *nr_cpus = &merge->arguments.items[part->argument].nr_cpus;
	struct input *merged = &merge->input;
	u32 i;

	if (trace->texts[TEXT_LATENCY].size)
		return fail(
			"%s holds the text report of a latency tracer, and no events to merge",
			part->path);
	/* Unless the caller has chosen a style, keep that of the first part. */
	if (part == merge->parts.items && !merged->options.style.rename &&
	    !merged->options.style.symbols)
		merged->trace.schema.style = trace->schema.style;
	for (i = 0; i <= trace->instances.count; i++)
		if (scan_instance(merge, part, i))
			return -1;

	if (merge->instance_names)
		machine_add_recording(merge->machines.items[0], trace,
				      merge->instance_names[part->argument]);
	part_note_unused_classes(merge, part);
	*nr_cpus = max_u64(*nr_cpus, trace->nr_cpus);
	merged->trace.nr_cpus = max_u64(merged->trace.nr_cpus, trace->nr_cpus);
	merged->trace.ends_early |= trace->ends_early;
	merged->is_cut_off |= input->is_cut_off;
	merged->nr_damaged += input->nr_damaged;
	return 0;
}

/* The reader has said why @part cannot be opened. */
static int skip_part(struct merge *merge, const struct part *part)
{
	if (!merge->input.options.salvage || access(part->path, F_OK))
		return -1;
	return input_damage(&merge->input, "all of %s is left out", part->path);
}

/* This is the pass that reports damage. */
int merge_scan(struct merge *merge)
{
	struct input_options options = merge->input.options;
	struct part *part;
	int err = 0;

	options.style = (struct ctf_style){};
	options.work = options.work ? "reading" : NULL;
	vec_for_each(part, &merge->parts) {
		err = part_open(merge, part, &options) ?
			      skip_part(merge, part) :
			      scan_part(merge, part);
		part_close(merge, part);
		part->users = 0;
		if (err)
			break;
	}
	progress_end();
	merge_add_unused_classes(merge);
	return err;
}

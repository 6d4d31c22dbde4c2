// SPDX-License-Identifier: GPL-2.0-only
/* Writes an input as CTF, with one complete trace for each instance. */
#include <stdio.h>

#include "format/ctf/side_data.h"
#include "format/ctf/sink.h"
#include "format/ctf/writer.h"
#include "transport/directory.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

/**
 * struct copied_stream - one stream that is being copied
 * @source: returns packets with events, and then the closing packet
 * @packet: the next packet to write
 */
struct copied_stream {
	struct packet_source *source;
	struct packet packet;
};

struct copy {
	struct input *input;
	const char *label;
	struct written *written;
	VEC(struct copied_stream) streams;
};

static int fetch(struct copied_stream *stream)
{
	int ret = stream->source->next(stream->source, &stream->packet);

	if (!ret)
		stream->packet = (struct packet){ .cpu = stream->source->cpu };
	return ret < 0 ? -1 : 0;
}

/*
 * Reads the first packet of each stream of @instance, and lowers @begin to the
 * earliest time. Every stream must span the whole trace, so that time is needed
 * before any stream is written.
 */
static int find_begin(struct copy *copy, u32 instance, u64 *begin)
{
	struct packet_source **source;
	u64 first = *begin ?: ~0ull;

	copy->streams.count = 0;
	vec_for_each(source, &copy->input->streams) {
		struct copied_stream stream = { *source };

		if ((*source)->instance != instance)
			continue;
		if (fetch(&stream))
			return -1;
		if (stream.packet.size)
			first = min_u64(first, stream.packet.begin);
		vec_push(&copy->streams, stream);
	}
	*begin = first == ~0ull ? 0 : first;
	return 0;
}

static int put_streams(struct copy *copy, struct ctf_sink *ctf)
{
	struct copied_stream *stream;
	u64 end = 0;
	u32 tags = 0;

	vec_for_each(stream, &copy->streams) {
		while (stream->packet.size) {
			tags |= stream->packet.tags;
			copy->written->events += stream->packet.nr_events;
			copy->written->gap |= stream->packet.gap;
			if (ctf->sink.put(&ctf->sink, &stream->packet) ||
			    fetch(stream))
				return -1;
		}
		end = max_u64(end, stream->packet.end);
	}
	/*
	 * Use the tags of the events that were written: a trace.dat may have
	 * formats of events that never occurred.
	 */
	copy->input->trace.schema.tags = tags;
	vec_for_each(stream, &copy->streams) {
		stream->packet.begin = ctf->trace->begin;
		stream->packet.end = end;
		copy->written->lost += stream->packet.lost;
		copy->written->gap |= stream->packet.gap;
		if (ctf->sink.put(&ctf->sink, &stream->packet))
			return -1;
	}
	return 0;
}

static int put_instance_names(struct ctf_sink *ctf)
{
	int err = side_data_write_instances(ctf->store, ctf->trace);

	return err ? fail_with(err, "cannot write the side data of %s",
			       ctf->store->label) :
		     0;
}

/*
 * Overwrites the trace's UUID and start time with those of @instance. The
 * trace's clock and texts are the instance's too, until this returns.
 */
static int copy_instance(struct copy *copy, u32 instance, int dir_fd)
{
	struct trace *trace = &copy->input->trace;
	const struct trace top = *trace;
	struct ctf_totals totals = {};
	struct ctf_sink ctf = {};
	int err;

	trace_new_uuid(trace);
	if (instance || trace->instances.count)
		trace->begin = 0;
	if (find_begin(copy, instance, &trace->begin))
		return -1;

	trace->clock = *trace_clock_of(trace, instance);
	memmove(trace->texts, trace_machine_of(trace, instance)->texts,
		sizeof(trace->texts));
	err = ctf_sink_open(&ctf, directory_store_open(dir_fd, copy->label),
			    trace) ||
	      put_streams(copy, &ctf) || ctf_sink_describe(&ctf) ||
	      (!instance && put_instance_names(&ctf));
	err |= ctf_sink_close(&ctf, &totals);
	trace->clock = top.clock;
	memcpy(trace->texts, top.texts, sizeof(trace->texts));
	copy->written->bytes += totals.bytes;
	return err ? -1 : 0;
}

/*
 * Gives all instances the same clock UUID. Otherwise babeltrace 1.5 does not
 * merge them.
 */
static void share_clock(struct trace *trace)
{
	struct trace_instance *instance;
	struct buf text __autobuf = {};

	print_uuid(&text, trace->uuid, "-");
	snprintf(trace->clock.uuid, sizeof(trace->clock.uuid), "%s", text.data);
	vec_for_each(instance, &trace->instances)
		memcpy(instance->clock.uuid, trace->clock.uuid,
		       sizeof(trace->clock.uuid));
}

static int copy_other_instances(struct copy *copy, int dir_fd)
{
	const struct trace *trace = &copy->input->trace;
	int all_fd __autoclose = create_private_directory(dir_fd,
							  CTF_INSTANCES_FOLDER);
	size_t i;

	for (i = 0; i < trace->instances.count; i++) {
		int fd __autoclose =
			all_fd < 0 ?
				all_fd :
				create_private_directory(
					all_fd, trace->instances.items[i].name);

		if (fd < 0)
			return fail_with(fd, "cannot write to %s", copy->label);
		if (copy_instance(copy, i + 1, fd))
			return -1;
	}
	return 0;
}

/**
 * ctf_write() - write all of an input as CTF
 * @input: its packets must have valid &packet.nr_events and &packet.tags, and
 *         only the last packet of a stream may be empty
 * @dir_fd: an empty directory
 * @label: the directory's name in messages
 * @written: receives the totals
 */
int ctf_write(struct input *input, int dir_fd, const char *label,
	      const struct write_options *options, struct written *written)
{
	struct copy copy = { input, label, written };
	int err = 0;

	/*
	 * Reading can add event classes. Write the top instance last, so that
	 * it has the classes of all instances.
	 */
	if (input->trace.instances.count) {
		share_clock(&input->trace);
		err = copy_other_instances(&copy, dir_fd);
	}
	err = err ?: copy_instance(&copy, 0, dir_fd);
	free(copy.streams.items);
	progress_end();
	return err;
}

int ctf_check(const struct write_options *options)
{
	if (options->compression == COMPRESSION_ZLIB)
		return fail(
			"--compression zlib is for a trace.dat; CTF takes zstd");
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "sink/ctf.h"
#include "sink/tsdl.h"
#include "trace/side_data.h"
#include "util/log.h"

#define NR_STREAMS ((size_t)MAX_CPUS * RINGTAP_NR_LANES)

struct ctf_part {
	u64 size;
	u64 nr_events;
};

/**
 * struct ctf_stream - the files of one stream; used by one thread at a time
 * @handle: the store's for the newest file; negative if there is none
 * @part: how many files came before it. Only a size limit makes more than one.
 * @newest: what it holds
 * @older: what the file before holds
 * @dropped: events in the files before that, which are gone
 * @next_seq_num: of the next packet
 * @time: the end of the last packet
 * @failed: a write has failed, and was reported
 */
struct ctf_stream {
	int handle;
	unsigned int part;
	struct ctf_part newest;
	struct ctf_part older;
	u64 dropped;
	u64 next_seq_num;
	u64 time;
	bool failed;
};

static char *file_name(const struct packet *packet, unsigned int part)
{
	if (!part)
		return xasprintf("%s_%u", lane_names[packet->lane],
				 packet->cpu);
	return xasprintf("%s_%u_%u", lane_names[packet->lane], packet->cpu,
			 part);
}

static int append(const struct ctf_sink *ctf, struct ctf_stream *stream,
		  const struct packet *packet)
{
	u64 size = sizeof(struct ringtap_packet_header) + packet->size;
	struct ringtap_packet_header header = {
		.magic = RINGTAP_CTF_MAGIC,
		.stream_instance_id = RINGTAP_STREAM_INSTANCE(packet->lane,
							      packet->cpu),
		.timestamp_begin = packet->begin,
		.timestamp_end = packet->end,
		.content_size = size * 8,
		.packet_size = size * 8,
		.packet_seq_num = stream->next_seq_num + packet->gap,
		.events_discarded = packet->lost,
		.cpu_id = packet->cpu,
	};
	int err;

	memcpy(header.uuid, ctf->trace->uuid, sizeof(header.uuid));
	err = ctf->store->ops->append(ctf->store, stream->handle, &header,
				      packet);
	if (err)
		return err;
	stream->next_seq_num = header.packet_seq_num + 1;
	stream->time = packet->end;
	stream->newest.size += size;
	stream->newest.nr_events += packet->nr_events;
	return 0;
}

static int open_part(const struct ctf_sink *ctf, struct ctf_stream *stream,
		     const struct packet *packet)
{
	char *name __autofree = file_name(packet, stream->part);

	stream->handle = ctf->store->ops->open_stream(ctf->store, name);
	return stream->handle < 0 ? stream->handle : 0;
}

static int close_part(const struct ctf_sink *ctf, struct ctf_stream *stream)
{
	int handle = stream->handle;

	stream->handle = -1;
	return handle < 0 ? 0 :
			    ctf->store->ops->close_stream(ctf->store, handle);
}

/*
 * An empty packet makes the stream span the whole recording, as analyses skip
 * what some stream does not cover. Readers also need it to count a first loss.
 */
static int open_stream(const struct ctf_sink *ctf, struct ctf_stream *stream,
		       const struct packet *first)
{
	u64 begin = min_u64(ctf->trace->begin, first->begin);
	const struct packet opening = { .lane = first->lane,
					.cpu = first->cpu,
					.begin = begin,
					.end = begin };

	return open_part(ctf, stream, first) ?: append(ctf, stream, &opening);
}

/* Two files take turns, each with half of the limit. */
static int roll_over(const struct ctf_sink *ctf, struct ctf_stream *stream,
		     const struct packet *packet)
{
	int err = close_part(ctf, stream);

	if (err)
		return err;
	if (stream->part) {
		char *oldest __autofree = file_name(packet, stream->part - 1);

		err = ctf->store->ops->remove_stream(ctf->store, oldest);
		if (err)
			return err;
		stream->dropped += stream->older.nr_events;
	}
	stream->older = stream->newest;
	stream->newest = (struct ctf_part){};
	stream->part++;
	return open_part(ctf, stream, packet);
}

static int put_packet(struct packet_sink *sink, const struct packet *given)
{
	struct ctf_sink *ctf = container_of(sink, struct ctf_sink, sink);
	struct ctf_stream **slot =
		&ctf->streams[given->cpu * RINGTAP_NR_LANES + given->lane];
	struct packet packet = *given;
	int err = 0;

	if (!*slot && !packet.size && !packet.lost && !packet.gap)
		return 0;
	if (!*slot) {
		*slot = xzalloc(sizeof(**slot));
		err = open_stream(ctf, *slot, &packet);
	} else if ((*slot)->failed) {
		return -1;
	} else if (ctf->stream_limit && packet.size &&
		   (*slot)->newest.nr_events &&
		   (*slot)->newest.size + packet.size > ctf->stream_limit / 2) {
		err = roll_over(ctf, *slot, &packet);
	}

	if (!packet.size) {
		packet.begin = (*slot)->time;
		packet.end = max_u64(packet.end, packet.begin);
	}
	err = err ?: append(ctf, *slot, &packet);
	if (!err)
		return 0;
	(*slot)->failed = true;
	return fail_with(err, "cannot write the events of CPU %u to %s",
			 packet.cpu, ctf->store->label);
}

/* Stores the trace's event classes. A class must be stored before its packets. */
int ctf_sink_declare(struct ctf_sink *ctf)
{
	struct buf metadata __autobuf = {};
	int err;

	tsdl_print(&metadata, ctf->trace);
	err = side_data_write_schema(ctf->store, ctf->trace) ?:
		      ctf->store->ops->put_file(ctf->store, CTF_METADATA_FILE,
						&metadata);
	return err ? fail_with(err, "cannot write the metadata of %s",
			       ctf->store->label) :
		     0;
}

/* Stores all of the trace's description. */
int ctf_sink_describe(struct ctf_sink *ctf)
{
	int err = side_data_write_texts(ctf->store, ctf->trace);

	if (err)
		return fail_with(err, "cannot write the side data of %s",
				 ctf->store->label);
	return ctf_sink_declare(ctf);
}

/* Takes @store over. It is NULL if it could not be opened. */
int ctf_sink_open(struct ctf_sink *ctf, struct store *store,
		  const struct trace *trace)
{
	*ctf = (struct ctf_sink){ .sink.put = put_packet,
				  .trace = trace,
				  .store = store };
	if (!store)
		return -1;

	ctf->streams = xzalloc(NR_STREAMS * sizeof(struct ctf_stream *));
	return 0;
}

/* Does nothing to a sink that is all zeros, or closed. */
int ctf_sink_close(struct ctf_sink *ctf, struct ctf_totals *totals)
{
	int err = 0, this_err;
	size_t i;

	if (!ctf->streams)
		return 0;
	for (i = 0; i < NR_STREAMS; i++) {
		struct ctf_stream *stream = ctf->streams[i];

		if (!stream)
			continue;
		totals->bytes += stream->newest.size + stream->older.size;
		totals->dropped += stream->dropped;
		this_err = close_part(ctf, stream);
		if (this_err && !err)
			err = fail_with(this_err, "cannot write to %s",
					ctf->store->label);
		free(stream);
	}
	free(ctf->streams);
	ctf->streams = NULL;
	return ctf->store->ops->close(ctf->store) ?: err;
}

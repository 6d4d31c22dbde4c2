// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "sink/ctf.h"
#include "sink/tsdl.h"
#include "trace/side_data.h"
#include "util/io.h"
#include "util/log.h"

#define NR_STREAMS ((size_t)MAX_CPUS * RINGTAP_NR_LANES)

struct ctf_part {
	u64 size;
	u64 nr_events;
};

/**
 * struct ctf_stream - the files of one stream; used by one thread at a time
 * @fd: the newest file
 * @part: how many files came before it. Only a size limit makes more than one.
 * @newest: what it holds
 * @older: what the file before holds
 * @dropped: events in the files before that, which are gone
 * @next_seq_num: of the next packet
 * @time: the end of the last packet
 * @failed: a write has failed, and was reported
 */
struct ctf_stream {
	int fd;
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
	struct iovec parts[] = {
		{ &header, sizeof(header) },
		{ (void *)packet->events, packet->size },
	};
	int err;

	memcpy(header.uuid, ctf->trace->uuid, sizeof(header.uuid));
	err = writev_all(stream->fd, parts, packet->size ? 2 : 1);
	if (err) {
		/* Half a packet would make readers refuse the whole trace. */
		(void)!ftruncate(stream->fd, (off_t)stream->newest.size);
		return err;
	}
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

	stream->fd = create_private_file(ctf->domain_fd, name);
	return stream->fd < 0 ? stream->fd : 0;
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
	if (stream->part) {
		char *oldest __autofree = file_name(packet, stream->part - 1);

		if (unlinkat(ctf->domain_fd, oldest, 0))
			return -errno;
		stream->dropped += stream->older.nr_events;
	}
	close_fd(&stream->fd);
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
			 packet.cpu, ctf->label);
}

/* Stores the trace's event classes. A class must be stored before its packets. */
int ctf_sink_declare(struct ctf_sink *ctf)
{
	struct buf metadata __autobuf = {};
	int err;

	tsdl_print(&metadata, ctf->trace);
	err = side_data_write_schema(ctf->side_fd, ctf->trace) ?:
		      replace_private_file(ctf->domain_fd, CTF_METADATA_FILE,
					   &metadata);
	return err ? fail_with(err, "cannot write the metadata of %s",
			       ctf->label) :
		     0;
}

/* Stores all of the trace's description. */
int ctf_sink_describe(struct ctf_sink *ctf)
{
	int err = side_data_write_texts(ctf->side_fd, ctf->trace);

	if (err)
		return fail_with(err, "cannot write the side data of %s",
				 ctf->label);
	return ctf_sink_declare(ctf);
}

/* @dir_fd is an empty directory. */
int ctf_sink_open(struct ctf_sink *ctf, int dir_fd, const char *label,
		  const struct trace *trace)
{
	*ctf = (struct ctf_sink){ .sink.put = put_packet,
				  .trace = trace,
				  .label = label };

	ctf->domain_fd = create_private_directory(dir_fd, CTF_DOMAIN_FOLDER);
	ctf->side_fd = ctf->domain_fd < 0 ?
			       ctf->domain_fd :
			       create_private_directory(ctf->domain_fd,
							SIDE_DATA_FOLDER);
	if (ctf->side_fd < 0) {
		close_fd(&ctf->domain_fd);
		return fail_with(ctf->side_fd, "cannot write to %s", label);
	}
	ctf->streams = xzalloc(NR_STREAMS * sizeof(struct ctf_stream *));
	return 0;
}

/* Does nothing to a sink that is all zeros, or closed. */
int ctf_sink_close(struct ctf_sink *ctf, struct ctf_totals *totals)
{
	int err = 0;
	size_t i;

	if (!ctf->streams)
		return 0;
	for (i = 0; i < NR_STREAMS; i++) {
		struct ctf_stream *stream = ctf->streams[i];

		if (!stream)
			continue;
		totals->bytes += stream->newest.size + stream->older.size;
		totals->dropped += stream->dropped;
		if (stream->fd >= 0 && close(stream->fd) && !err)
			err = fail_with(errno, "cannot write to %s",
					ctf->label);
		free(stream);
	}
	free(ctf->streams);
	ctf->streams = NULL;
	close_fd(&ctf->side_fd);
	close_fd(&ctf->domain_fd);
	return err;
}

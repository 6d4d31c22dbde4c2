// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>

#include "format/ctf/ctf2.h"
#include "format/ctf/index.h"
#include "format/ctf/side_data.h"
#include "format/ctf/sink.h"
#include "format/ctf/statedump.h"
#include "format/ctf/style.h"
#include "format/ctf/symbols.h"
#include "format/ctf/tsdl.h"
#include "transport/compression.h"
#include "util/io.h"
#include "util/log.h"

#define NR_STREAMS ((size_t)MAX_CPUS * RINGTAP_NR_LANES)
#define COPY_STEP (64 * MIB)

struct ctf_part {
	u64 size;
	u64 nr_events;
	/* The events that were too urgent to be compressed. */
	u64 uncompressed;
	u32 state_events;
	u32 tags;
	/* The stream's running total of lost events, as of this file's end. */
	u64 lost;
};

/**
 * struct ctf_stream - the files of one stream; used by one thread at a time
 * @handle: the store's handle for the newest file; negative if none is open
 * @part: the number of files before the newest. Only a size limit splits a
 *        stream into several files.
 * @newest: the totals of the newest file
 * @older: the totals of the previous file
 * @dropped: the number of events in earlier files, which have been removed
 * @compressor: compresses the packets, if the style asks for that
 * @next_seq_num: the sequence number of the next packet
 * @time: the end time of the last packet
 * @lost: the running total of lost events in the last packet
 * @has_ended: the last packet was a closing packet: empty, and not the first
 * @failed: a write has failed, and the error has been reported
 */
struct ctf_stream {
	int handle;
	unsigned int part;
	struct ctf_part newest;
	struct ctf_part older;
	u64 dropped;
	struct compressor compressor;
	u64 next_seq_num;
	u64 time;
	u64 lost;
	bool has_ended;
	bool failed;
};

static char *file_name(const struct ctf_sink *ctf, const struct packet *packet,
		       unsigned int part)
{
	const char *suffix = ctf->trace->schema.style.is_compressed ?
				     COMPRESSED_SUFFIX :
				     "";

	if (!part)
		return xasprintf("%s_%u%s", lane_names[packet->lane],
				 packet->cpu, suffix);
	return xasprintf("%s_%u_%u%s", lane_names[packet->lane], packet->cpu,
			 part, suffix);
}

static int open_part(const struct ctf_sink *ctf, struct ctf_stream *stream,
		     const struct packet *packet)
{
	char *name __autofree = file_name(ctf, packet, stream->part);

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
 * Starts a new file and removes the oldest. A stream has at most two files, and
 * each may use half of &ctf_sink.stream_limit.
 */
static int roll_over(const struct ctf_sink *ctf, struct ctf_stream *stream,
		     const struct packet *packet)
{
	int err = close_part(ctf, stream);

	if (err)
		return err;
	if (stream->part) {
		char *oldest __autofree = file_name(ctf, packet,
						    stream->part - 1);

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

static struct ringtap_packet_header make_header(const struct ctf_sink *ctf,
						const struct ctf_stream *stream,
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

	memcpy(header.uuid, ctf->trace->uuid, sizeof(header.uuid));
	return header;
}

/* @size is the space that @packet takes in the file. */
static int make_room(const struct ctf_sink *ctf, struct ctf_stream *stream,
		     const struct packet *packet, u64 size)
{
	bool is_full = ctf->stream_limit && packet->nr_events &&
		       stream->newest.nr_events &&
		       stream->newest.size + size > ctf->stream_limit / 2;

	return is_full ? roll_over(ctf, stream, packet) : 0;
}

static int append(struct ctf_sink *ctf, struct ctf_stream *stream,
		  const struct packet *packet)
{
	const struct ringtap_packet_header header = make_header(ctf, stream,
								packet);
	bool is_compressed = ctf->trace->schema.style.is_compressed;
	struct compressor *compressor = &stream->compressor;
	u64 size = is_compressed ?
			   compress_packet(compressor, &header, packet) :
			   header.packet_size / 8;
	int err = make_room(ctf, stream, packet, size);

	if (!err && is_compressed)
		err = compressor_write(compressor, ctf->store, stream->handle);
	else if (!err)
		err = ctf->store->ops->append(ctf->store, stream->handle,
					      &header, packet);
	if (err)
		return err;

	stream->next_seq_num = header.packet_seq_num + 1;
	stream->time = packet->end;
	stream->lost = packet->lost;
	stream->has_ended = !packet->size && header.packet_seq_num;
	stream->newest.uncompressed += compressor->was_skipped ?
					       packet->nr_events :
					       0;
	stream->newest.size += size;
	stream->newest.lost = packet->lost;
	stream->newest.nr_events += packet->nr_events;
	stream->newest.tags |= packet->tags;
	if (packet->nr_events)
		__atomic_fetch_add(&ctf->size, size, __ATOMIC_RELAXED);
	return 0;
}

/*
 * Starts a stream with an opening packet, so that the stream spans the whole
 * recording: analyses skip any time that some stream does not cover. Readers
 * also need that packet to count a loss before the first event.
 *
 * The trace's first opening packet carries the state dump. In a stream of its
 * own, the dump would cover no time until the trace is closed, and a live
 * viewer would wait for that stream.
 */
static int open_stream(struct ctf_sink *ctf, struct ctf_stream *stream,
		       const struct packet *first)
{
	u64 begin = min_u64(ctf->trace->begin, first->begin);
	struct packet opening = { .lane = first->lane,
				  .cpu = first->cpu,
				  .begin = begin,
				  .end = begin };
	struct buf dump __autobuf = {};

	if (ctf->state &&
	    !__atomic_exchange_n(&ctf->state_taken, true, __ATOMIC_RELAXED))
		stream->newest.state_events =
			statedump_encode(&dump, ctf->state, begin);
	opening.events = (const u8 *)dump.data;
	opening.size = dump.size;
	return open_part(ctf, stream, first) ?: append(ctf, stream, &opening);
}

/*
 * Trace Compass skips empty packets, so it would miss a loss that only the
 * closing packet counts. Writes that loss as an event, in a packet before
 * @closing.
 */
static int write_final_loss(struct ctf_sink *ctf, struct ctf_stream *stream,
			    struct packet *closing)
{
	struct packet loss = *closing;
	struct buf event __autobuf = {};

	if (!ctf->state || closing->lost <= stream->lost)
		return 0;
	statedump_encode_loss(&event, closing->lost - stream->lost,
			      closing->end);
	loss.events = (const u8 *)event.data;
	loss.size = event.size;
	stream->newest.state_events++;
	closing->begin = closing->end;
	closing->gap = false;
	return append(ctf, stream, &loss);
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
	}

	if (!packet.size) {
		packet.begin = (*slot)->time;
		packet.end = max_u64(packet.end, packet.begin);
		err = err ?: write_final_loss(ctf, *slot, &packet);
	}
	err = err ?: append(ctf, *slot, &packet);
	if (!err)
		return 0;
	(*slot)->failed = true;
	return fail_with(err, "cannot write the events of CPU %u to %s",
			 packet.cpu, ctf->store->label);
}

/*
 * Writes the state dump at once, to the stream of @lane and @cpu, instead of
 * with the first packet. For a live viewer, call this before any store_idle().
 */
int ctf_sink_dump_state(struct ctf_sink *ctf, u32 lane, u32 cpu)
{
	const struct packet first = { .lane = lane,
				      .cpu = cpu,
				      .begin = ctf->trace->begin };
	struct ctf_stream **slot = &ctf->streams[cpu * RINGTAP_NR_LANES + lane];
	int err;

	if (!ctf->state || *slot)
		return 0;
	*slot = xzalloc(sizeof(**slot));
	err = open_stream(ctf, *slot, &first);
	(*slot)->failed = err;
	return err ? fail_with(err, "cannot write the state dump to %s",
			       ctf->store->label) :
		     0;
}

/*
 * Stores the trace's event classes. Call this before writing a packet with
 * events of a new class.
 */
int ctf_sink_declare(struct ctf_sink *ctf)
{
	struct buf metadata __autobuf = {};
	int err;

	if (ctf->trace->schema.style.is_version_2)
		ctf2_print(&metadata, ctf->trace);
	else
		tsdl_print(&metadata, ctf->trace);
	if (ctf->trace->schema.style.packetize)
		tsdl_packetize(&metadata, ctf->trace);
	err = side_data_write_schema(ctf->store, ctf->trace) ?:
		      ctf->store->ops->put_file(ctf->store, CTF_METADATA_FILE,
						&metadata);
	return err ? fail_with(err, "cannot write the metadata of %s",
			       ctf->store->label) :
		     0;
}

/* Stores the metadata and the side data. */
int ctf_sink_describe(struct ctf_sink *ctf)
{
	int err = side_data_write_texts(ctf->store, ctf->trace);

	if (err)
		return fail_with(err, "cannot write the side data of %s",
				 ctf->store->label);
	return ctf_sink_declare(ctf);
}

/*
 * Takes ownership of @store. If @store is NULL because it could not be opened,
 * this returns -1. Call ctf_sink_close() later, even after a failure.
 */
int ctf_sink_open(struct ctf_sink *ctf, struct store *store,
		  const struct trace *trace)
{
	*ctf = (struct ctf_sink){ .sink.put = put_packet,
				  .trace = trace,
				  .store = store };
	if (!store)
		return -1;

	ctf->streams = xzalloc(NR_STREAMS * sizeof(struct ctf_stream *));
	if (store->domain_fd < 0 &&
	    (trace->schema.style.symbols || trace->schema.style.index))
		warning("--symbols and --index need a directory; `ringtap convert` can add them later to the trace sent to %s",
			store->label);
	if (statedump_is_wanted(trace))
		ctf->state = xstrdup(buf_text(&trace->texts[TEXT_STATE]));
	return ctf_style_check(&trace->schema.style);
}

/*
 * Adds a closing packet to each stream that has none, so that it ends at the
 * same time as the longest stream.
 */
static int end_streams(struct ctf_sink *ctf)
{
	struct packet closing = {};
	int err = 0;
	size_t i;

	for (i = 0; i < NR_STREAMS; i++)
		if (ctf->streams[i])
			closing.end = max_u64(closing.end,
					      ctf->streams[i]->time);
	for (i = 0; i < NR_STREAMS; i++) {
		const struct ctf_stream *stream = ctf->streams[i];

		if (!stream || stream->has_ended || stream->failed)
			continue;
		closing.cpu = i / RINGTAP_NR_LANES;
		closing.lane = i % RINGTAP_NR_LANES;
		closing.lost = stream->lost;
		err = err ?: put_packet(&ctf->sink, &closing);
	}
	return err;
}

/*
 * Adds the symbols and the index. Both steps need a closed file, and the
 * symbols need the trace's complete description.
 */
static int finish_part(const struct ctf_sink *ctf, struct symbols *symbols,
		       const char *name, struct ctf_part *part)
{
	int err = symbols ? symbols_fill_stream(symbols, ctf->store, name,
						part->tags, &part->size) :
			    0;

	if (err == -ECANCELED)
		return -1;
	if (err)
		return fail_with(err, "cannot add symbols to stream %s of %s",
				 name, ctf->store->label);
	err = ctf->trace->schema.style.index ? index_write(ctf->store, name) :
					       0;
	return err ? fail_with(err, "cannot write the index of stream %s of %s",
			       name, ctf->store->label) :
		     0;
}

static int append_file(int folder, const char *name, const char *more_name)
{
	int fd __autoclose = openat(folder, name,
				    O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
	int more __autoclose = openat(folder, more_name,
				      O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	off_t size = fd < 0 || more < 0 ? -1 : lseek(fd, 0, SEEK_END);
	ssize_t done;
	int err;

	if (size < 0)
		return -errno;
	while ((done = sendfile(fd, more, NULL, COPY_STEP)) > 0)
		;
	if (!done && !unlinkat(folder, more_name, 0))
		return 0;
	err = -errno;
	(void)!ftruncate(fd, size);
	return err;
}

/*
 * Appends the file @newest to @older, and returns true on success. Trace
 * Compass counts the losses of each file from zero, so with two files it would
 * count the losses in @older twice.
 */
static bool join_parts(const struct ctf_sink *ctf, struct ctf_stream *stream,
		       const char *older, const char *newest)
{
	int err = append_file(ctf->store->domain_fd, older, newest);

	if (err) {
		warning("cannot join %s and %s of %s, so Trace Compass will count some losses twice: %s",
			older, newest, ctf->store->label, strerror(-err));
		return false;
	}
	stream->older.size += stream->newest.size;
	stream->older.tags |= stream->newest.tags;
	stream->newest.size = 0;
	return true;
}

static int finish_stream(const struct ctf_sink *ctf, struct symbols *symbols,
			 size_t slot)
{
	const struct packet id = { .lane = slot % RINGTAP_NR_LANES,
				   .cpu = slot / RINGTAP_NR_LANES };
	struct ctf_stream *stream = ctf->streams[slot];
	char *newest __autofree = file_name(ctf, &id, stream->part);
	char *older __autofree = stream->part ?
					 file_name(ctf, &id, stream->part - 1) :
					 NULL;
	int err = close_part(ctf, stream);

	if (err)
		return fail_with(err, "cannot write to %s", ctf->store->label);
	if (stream->failed || ctf->store->domain_fd < 0)
		return 0;
	if (stream->older.lost && join_parts(ctf, stream, older, newest))
		return finish_part(ctf, symbols, older, &stream->older);
	err = older ? finish_part(ctf, symbols, older, &stream->older) : 0;
	return err ?: finish_part(ctf, symbols, newest, &stream->newest);
}

/*
 * Does nothing if @ctf is zeroed or already closed. @ctf->trace must still be
 * valid.
 */
int ctf_sink_close(struct ctf_sink *ctf, struct ctf_totals *totals)
{
	struct symbols *symbols = NULL;
	size_t i;
	int err;

	if (!ctf->streams)
		return 0;
	err = end_streams(ctf);
	if (ctf->trace->schema.style.symbols && ctf->store->domain_fd >= 0)
		symbols = symbols_open(ctf->trace);
	for (i = 0; i < NR_STREAMS; i++) {
		struct ctf_stream *stream = ctf->streams[i];

		if (!stream)
			continue;
		/*
		 * After an error, skip the remaining work, so that a full disk
		 * is reported only once.
		 */
		stream->failed |= err;
		err |= finish_stream(ctf, symbols, i);
		totals->bytes += stream->newest.size + stream->older.size;
		totals->dropped += stream->dropped;
		totals->uncompressed += stream->newest.uncompressed +
					stream->older.uncompressed;
		totals->state_events += stream->newest.state_events +
					stream->older.state_events;
		compressor_free(&stream->compressor);
		free(stream);
	}
	symbols_close(symbols);
	free(ctf->state);
	free(ctf->streams);
	ctf->streams = NULL;
	err |= store_flush(ctf->store);
	totals->store = store_report(ctf->store);
	return ctf->store->ops->close(ctf->store) ?: err;
}

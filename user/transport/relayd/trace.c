// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <time.h>

#include "model/trace.h"
#include "transport/ctf_files.h"
#include "transport/relayd/metadata.h"
#include "transport/relayd/trace.h"
#include "util/units.h"

/* A viewer polls, and may leave without the last events if it finds all closed. */
#define LINGER_NS (500 * NS_PER_MS)

/**
 * struct relayd_stream - one stream
 * @file: on the collector, if @is_open
 * @is_open: on this connection
 * @instance: its id in the packets
 * @end: of its last packet
 * @next_seq_num: of its next one
 * @gap: an unknown count of events was lost since its last one
 * @lost_before: running total of the events that never came to the sender
 * @lost_here: and of those that the sender lost
 * @told: the sum of the two in the last packet
 * @stored: in the last one that is known to be written
 * @base: @stored when this connection began. Each trace counts from 0.
 */
struct relayd_stream {
	struct relayd_file file;
	bool is_open;
	u64 instance;
	u64 end;
	u64 next_seq_num;
	bool gap;
	u64 lost_before;
	u64 lost_here;
	u64 told;
	u64 stored;
	u64 base;
};

static void pick_uuid(u8 *uuid)
{
	struct trace fresh;

	trace_new_uuid(&fresh);
	memcpy(uuid, fresh.uuid, sizeof(fresh.uuid));
}

/* Boards share host names, and many believe that it is 1970. */
static void name_folder(struct relayd_session *session)
{
	time_t now = time(NULL);
	char date[16] = "";
	struct tm parts;

	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", gmtime_r(&now, &parts));
	snprintf(session->folder, sizeof(session->folder),
		 "%s-%s-%02x%02x%02x%02x", session->name, date,
		 session->uuid[0], session->uuid[1], session->uuid[2],
		 session->uuid[3]);
}

/* The link is connected. Readers would join traces that had one UUID. */
int relayd_trace_begin(struct relayd_trace *trace)
{
	struct relayd_stream **stream;
	struct relayd_text *text;

	pick_uuid(trace->session.uuid);
	name_folder(&trace->session);
	trace->events_sent = 0;
	trace->nr_replies = 0;
	trace->last_sent = NULL;
	vec_for_each(text, &trace->batch.texts)
		text->is_new = true;
	vec_for_each(stream, &trace->open)
		(*stream)->is_open = false;
	trace->open.count = 0;
	return relayd_greet(&trace->link) ?:
		       relayd_create_session(&trace->link, &trace->session);
}

/* The collector reads data in order, so the last packet speaks for all. */
static int confirm(struct relayd_trace *trace)
{
	int err = relayd_take_replies(&trace->link, trace->nr_replies);
	struct relayd_stream **stream;

	if (!err && trace->last_sent)
		err = relayd_await_file(&trace->link, trace->last_sent);
	if (err)
		return err;
	trace->nr_replies = 0;
	trace->last_sent = NULL;
	vec_for_each(stream, &trace->open)
		(*stream)->stored = (*stream)->told;
	return 0;
}

/* Viewers never see it: its folder has no metadata, and it is closed at once. */
static int send_side_file(struct relayd_trace *trace, struct relayd_text *text)
{
	const char *name = strrchr(text->name, '/') + 1;
	char *folder __autofree = xasprintf(CTF_DOMAIN_FOLDER "/%.*s",
					    (int)(name - 1 - text->name),
					    text->name);
	struct relayd_link *link = &trace->link;
	struct relayd_file file;
	int err = relayd_open_file(link, &file, folder, name);

	if (streq(name, "info"))
		relayd_side_data_set_uuid(&text->content, trace->session.uuid);
	if (!err && text->content.size)
		err = relayd_append(link, &file, &text->content);
	return err ?: relayd_close_file(link, &file);
}

static int send_metadata(struct relayd_trace *trace, const struct buf *metadata)
{
	struct buf piece __autobuf = {};
	int err = 0;

	if (!trace->events_sent)
		err = relayd_open_file(&trace->link, &trace->metadata,
				       CTF_DOMAIN_FOLDER, CTF_METADATA_FILE);
	relayd_metadata_piece(&piece, metadata, trace->session.uuid,
			      &trace->events_sent);
	if (err || !piece.size)
		return err;
	return relayd_append(&trace->link, &trace->metadata, &piece);
}

static int send_texts(struct relayd_trace *trace)
{
	struct relayd_text *text;

	vec_for_each(text, &trace->batch.texts) {
		int err;

		if (!text->is_new)
			continue;
		err = strchr(text->name, '/') ?
			      send_side_file(trace, text) :
			      send_metadata(trace, &text->content);
		if (err)
			return err;
		text->is_new = false;
	}
	return 0;
}

static u64 total_lost(const struct relayd_stream *stream)
{
	return stream->lost_before + stream->lost_here;
}

/* Readers can count no loss in a stream's first packet, so it has none. */
static int send_packet(struct relayd_trace *trace, struct relayd_stream *stream,
		       u64 begin, const struct relayd_packet *packet)
{
	u64 bits = (sizeof(struct ringtap_packet_header) + packet->size) * 8;
	struct ringtap_packet_header header;

	if (stream->file.nr_sent) {
		stream->told = total_lost(stream);
		stream->next_seq_num += stream->gap;
		stream->gap = false;
	}
	stream->end = max_u64(begin, packet->end);
	header = (struct ringtap_packet_header){
		.magic = RINGTAP_CTF_MAGIC,
		.stream_instance_id = stream->instance,
		.timestamp_begin = begin,
		.timestamp_end = stream->end,
		.content_size = bits,
		.packet_size = bits,
		.packet_seq_num = stream->next_seq_num++,
		.events_discarded = stream->told - stream->base,
		.cpu_id = (u32)stream->instance,
	};
	memcpy(header.uuid, trace->session.uuid, sizeof(header.uuid));
	trace->nr_replies++;
	trace->last_sent = &stream->file;
	return relayd_send_packet(&trace->link, &stream->file, &header,
				  packet->events);
}

static u64 quiet_until(const struct relayd_trace *trace,
		       const struct relayd_stream *stream)
{
	return max_u64(stream->end, trace->promised);
}

static int send_empty_packet(struct relayd_trace *trace,
			     struct relayd_stream *stream, u64 time)
{
	static const struct relayd_packet empty;

	return send_packet(trace, stream,
			   max_u64(time, quiet_until(trace, stream)), &empty);
}

static struct relayd_stream *stream_of(struct relayd_trace *trace,
				       const struct relayd_packet *packet)
{
	struct relayd_stream **slot;

	while (trace->streams.count <= (size_t)packet->stream)
		vec_push(&trace->streams, NULL);
	slot = &trace->streams.items[packet->stream];
	if (!*slot) {
		*slot = xzalloc(sizeof(**slot));
		(*slot)->instance = packet->instance;
		(*slot)->end = packet->begin;
	}
	return *slot;
}

static int open_stream(struct relayd_trace *trace, size_t index)
{
	struct relayd_stream *stream = trace->streams.items[index];

	stream->is_open = true;
	vec_push(&trace->open, stream);
	stream->next_seq_num = 0;
	stream->told = stream->stored;
	stream->base = stream->stored;
	return relayd_open_file(&trace->link, &stream->file, CTF_DOMAIN_FOLDER,
				trace->batch.streams.items[index]);
}

/*
 * A viewer hears of a new stream only with a packet of an old one. Beacons alone
 * would take it past the new stream's events, on which it would then fail.
 */
static int alert_viewers(struct relayd_trace *trace, size_t nr_old)
{
	struct relayd_stream **open = trace->open.items, *idlest = open[0];
	size_t i;

	if (!nr_old || !trace->promised)
		return 0;
	for (i = 1; i < nr_old; i++)
		if (open[i]->end < idlest->end)
			idlest = open[i];
	return send_empty_packet(trace, idlest, 0) ?: confirm(trace);
}

/* The state dump opens its stream itself. No tally has its events. */
static bool begins_with_dump(struct relayd_trace *trace,
			     const struct relayd_stream *stream)
{
	const struct relayd_packet *packet;

	for (packet = trace->batch.packets; packet; packet = packet->next)
		if (packet->stream >= 0 && stream_of(trace, packet) == stream)
			return packet->size && !packet->nr_events;
	return false;
}

static int open_streams(struct relayd_trace *trace)
{
	size_t nr_old = trace->open.count, i;
	const struct relayd_packet *packet;
	int err = 0;

	for (packet = trace->batch.packets; packet; packet = packet->next)
		if (packet->stream >= 0)
			stream_of(trace, packet);
	for (i = 0; i < trace->streams.count && !err; i++)
		if (trace->streams.items[i] &&
		    !trace->streams.items[i]->is_open)
			err = open_stream(trace, i);
	if (trace->open.count == nr_old)
		return 0;

	/* The collector ignores the beacons of a stream that has no packet. */
	for (i = nr_old; i < trace->open.count && !err; i++)
		if (!begins_with_dump(trace, trace->open.items[i]))
			err = send_empty_packet(trace, trace->open.items[i], 0);
	return err				       ?:
		       confirm(trace)		       ?:
		       relayd_show_files(&trace->link) ?:
		       alert_viewers(trace, nr_old);
}

/* Sends all that the batch's packets need. They are not at risk yet. */
int relayd_trace_prepare(struct relayd_trace *trace)
{
	return send_texts(trace) ?: open_streams(trace);
}

static struct relayd_stream *take_figures(struct relayd_trace *trace,
					  const struct relayd_packet *packet)
{
	struct relayd_stream *stream = stream_of(trace, packet);

	stream->lost_before = packet->lost;
	stream->gap |= packet->gap;
	trace->end = max_u64(trace->end, packet->end);
	return stream;
}

static void lose(struct relayd_stream *stream, struct relayd_packet *packet)
{
	if (!packet->is_lost)
		stream->lost_here += packet->nr_events;
	packet->is_lost = true;
}

static u64 first_event_time(const struct relayd_packet *packet)
{
	if (load_u16(packet->events) == RINGTAP_EXTENDED_ID)
		return load_u64(packet->events + sizeof(u16) + sizeof(u32));
	return packet->begin + (u32)(load_u32(packet->events + sizeof(u16)) -
				     (u32)packet->begin);
}

/* A packet may begin anywhere up to its first event, and must after a beacon. */
static int send_events(struct relayd_trace *trace, struct relayd_packet *packet)
{
	struct relayd_stream *stream = take_figures(trace, packet);
	u64 latest;

	if (!packet->size)
		return 0;
	latest = first_event_time(packet);
	/* An empty packet trusted a beacon. Going back would spoil the trace. */
	if (latest < stream->end) {
		lose(stream, packet);
		return 0;
	}
	return send_packet(trace, stream,
			   max_u64(packet->begin,
				   min_u64(latest, quiet_until(trace, stream))),
			   packet);
}

/* Each is a tick before the last, as babeltrace2 warns of every two that tie. */
static int send_beacons(struct relayd_trace *trace)
{
	u64 time = trace->promised;
	struct relayd_stream **stream;
	int err = 0;

	vec_for_each(stream, &trace->open) {
		trace->nr_replies++;
		err = err   ?:
			      relayd_send_beacon(&trace->link, &(*stream)->file,
						 max_u64(time, (*stream)->end));
		time -= time > 0;
	}
	return err ?: confirm(trace);
}

/* Gives the batch's packets up. The next ones will count their events as lost. */
void relayd_trace_write_off(struct relayd_trace *trace)
{
	struct relayd_packet *packet;

	for (packet = trace->batch.packets; packet; packet = packet->next)
		if (packet->stream >= 0)
			lose(take_figures(trace, packet), packet);
}

/* Afterwards, each of the batch's packets is written or marked as lost. */
int relayd_trace_send(struct relayd_trace *trace)
{
	struct relayd_packet *packet = trace->batch.packets;
	int err = 0;

	for (; packet && packet->stream >= 0 && !err; packet = packet->next)
		err = send_events(trace, packet);
	err = err ?: confirm(trace);
	if (err)
		relayd_trace_write_off(trace);
	if (err || !packet)
		return err;
	trace->promised = max_u64(trace->promised, packet->end);
	return send_beacons(trace);
}

/* Makes each stream span the recording, as analyses skip what one does not. */
static int end_streams(struct relayd_trace *trace)
{
	struct relayd_stream **stream;
	int err = 0;

	vec_for_each(stream, &trace->open)
		err = err ?: send_empty_packet(trace, *stream, trace->end);
	return err ?: confirm(trace);
}

int relayd_trace_finish(struct relayd_trace *trace)
{
	struct relayd_link *link = &trace->link;
	struct relayd_stream **stream;
	int err = end_streams(trace);

	if (!err && trace->promised)
		err = relayd_link_pause(link, LINGER_NS);

	vec_for_each(stream, &trace->open)
		err = err					       ?:
			      relayd_seal_file(link, &(*stream)->file) ?:
			      relayd_close_file(link, &(*stream)->file);
	if (err || !trace->events_sent)
		return err;
	return relayd_close_file(link, &trace->metadata);
}

void relayd_trace_free(struct relayd_trace *trace)
{
	struct relayd_stream **stream;

	relayd_link_close(&trace->link);
	relayd_batch_free(&trace->batch);
	vec_for_each(stream, &trace->streams)
		free(*stream);
	free(trace->streams.items);
	free(trace->open.items);
}

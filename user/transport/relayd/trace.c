// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <time.h>

#include "model/trace.h"
#include "transport/ctf_files.h"
#include "transport/relayd/metadata.h"
#include "transport/relayd/trace.h"
#include "util/units.h"

/*
 * The delay before a live trace's streams are closed. A viewer polls, and may
 * exit without the last events if it finds that all streams are closed.
 */
#define LINGER_NS (500 * NS_PER_MS)

/**
 * struct relayd_stream - the sender's state for one stream
 * @file: the stream's file on the collector; valid if @is_open
 * @is_open: the file is open on the current connection
 * @instance: the CTF stream instance id
 * @end: the end time of the last packet sent
 * @next_seq_num: the sequence number of the next packet
 * @gap: an unknown number of events was lost since the last packet sent
 * @lost_upstream: the total of events lost before they reached the sender
 * @lost_by_sender: the total of events that the sender failed to deliver
 * @lost_sent: the sum of those two totals, as of the last packet sent
 * @lost_confirmed: the same sum, as of the last packet known to be written
 * @lost_base: @lost_confirmed at the start of the current connection. It is
 *             subtracted because each trace counts its lost events from 0.
 */
struct relayd_stream {
	struct relayd_file file;
	bool is_open;
	u64 instance;
	u64 end;
	u64 next_seq_num;
	bool gap;
	u64 lost_upstream;
	u64 lost_by_sender;
	u64 lost_sent;
	u64 lost_confirmed;
	u64 lost_base;
};

static void generate_uuid(u8 *uuid)
{
	struct trace scratch;

	trace_new_uuid(&scratch);
	memcpy(uuid, scratch.uuid, sizeof(scratch.uuid));
}

/*
 * The directory name includes part of the UUID, because the host name and date
 * are not unique: boards often share a host name, and boot with the date 1970.
 */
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

/*
 * Starts a new trace on a link that has just connected. The trace gets a new
 * UUID, because readers would merge traces that have the same UUID.
 */
int relayd_trace_begin(struct relayd_trace *trace)
{
	struct relayd_stream **stream;
	struct relayd_text *text;

	generate_uuid(trace->session.uuid);
	name_folder(&trace->session);
	trace->events_sent = 0;
	trace->nr_replies = 0;
	trace->last_sent = NULL;
	vec_for_each(text, &trace->batch.texts)
		text->is_new = true;
	vec_for_each(stream, &trace->open)
		(*stream)->is_open = false;
	trace->open.count = 0;
	return relayd_check_version(&trace->link) ?:
		       relayd_create_session(&trace->link, &trace->session);
}

/*
 * Waits until the collector has written everything sent so far. It reads the
 * data connection in order, so it is enough to check the last packet.
 */
static int confirm_delivery(struct relayd_trace *trace)
{
	int err = relayd_receive_replies(&trace->link, trace->nr_replies);
	struct relayd_stream **stream;

	if (!err && trace->last_sent)
		err = relayd_wait_until_written(&trace->link, trace->last_sent);
	if (err)
		return err;
	trace->nr_replies = 0;
	trace->last_sent = NULL;
	vec_for_each(stream, &trace->open)
		(*stream)->lost_confirmed = (*stream)->lost_sent;
	return 0;
}

/*
 * Sends a file of side data. Live viewers never see the file, because its
 * directory has no metadata and it is closed immediately.
 */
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
	return stream->lost_upstream + stream->lost_by_sender;
}

/*
 * Readers compute losses from the difference between two packets, so a stream's
 * first packet reports none. The second packet reports them instead.
 */
static int send_packet(struct relayd_trace *trace, struct relayd_stream *stream,
		       u64 begin, const struct relayd_packet *packet)
{
	u64 bits = (sizeof(struct ringtap_packet_header) + packet->size) * 8;
	struct ringtap_packet_header header;

	if (stream->file.nr_sent) {
		stream->lost_sent = total_lost(stream);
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
		.events_discarded = stream->lost_sent - stream->lost_base,
		.cpu_id = (u32)stream->instance,
	};
	memcpy(header.uuid, trace->session.uuid, sizeof(header.uuid));
	trace->nr_replies++;
	trace->last_sent = &stream->file;
	return relayd_send_packet(&trace->link, &stream->file, &header,
				  packet->events);
}

static u64 earliest_begin(const struct relayd_trace *trace,
			  const struct relayd_stream *stream)
{
	return max_u64(stream->end, trace->beacon_time);
}

static int send_empty_packet(struct relayd_trace *trace,
			     struct relayd_stream *stream, u64 time)
{
	static const struct relayd_packet empty;

	return send_packet(trace, stream,
			   max_u64(time, earliest_begin(trace, stream)),
			   &empty);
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
	stream->lost_sent = stream->lost_confirmed;
	stream->lost_base = stream->lost_confirmed;
	return relayd_open_file(&trace->link, &stream->file, CTF_DOMAIN_FOLDER,
				trace->batch.streams.items[index]);
}

/*
 * Sends an empty packet on the old stream that has been idle the longest. A
 * live viewer learns of a new stream only when it gets a packet of an old
 * stream. With beacons alone, it would advance past the new stream's events,
 * and then fail on them.
 */
static int notify_viewers(struct relayd_trace *trace, size_t nr_old)
{
	struct relayd_stream **open = trace->open.items,
			     *longest_idle = open[0];
	size_t i;

	if (!nr_old || !trace->beacon_time)
		return 0;
	for (i = 1; i < nr_old; i++)
		if (open[i]->end < longest_idle->end)
			longest_idle = open[i];
	return send_empty_packet(trace, longest_idle, 0) ?:
		       confirm_delivery(trace);
}

/*
 * Returns true if the first packet of @stream in the batch is the state dump,
 * which then serves as the opening packet. Only that packet has data and an
 * event count of 0.
 */
static bool begins_with_state_dump(struct relayd_trace *trace,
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

	/* The collector ignores beacons for a stream that has no packet yet. */
	for (i = nr_old; i < trace->open.count && !err; i++)
		if (!begins_with_state_dump(trace, trace->open.items[i]))
			err = send_empty_packet(trace, trace->open.items[i], 0);
	return err					  ?:
		       confirm_delivery(trace)		  ?:
		       relayd_publish_files(&trace->link) ?:
		       notify_viewers(trace, nr_old);
}

/*
 * Sends the metadata and side data, and opens the streams, that the batch
 * needs. After a failure here, the batch's packets can still be sent on a new
 * connection.
 */
int relayd_trace_prepare(struct relayd_trace *trace)
{
	return send_texts(trace) ?: open_streams(trace);
}

static struct relayd_stream *account_packet(struct relayd_trace *trace,
					    const struct relayd_packet *packet)
{
	struct relayd_stream *stream = stream_of(trace, packet);

	stream->lost_upstream = packet->lost;
	stream->gap |= packet->gap;
	trace->end = max_u64(trace->end, packet->end);
	return stream;
}

static void mark_lost(struct relayd_stream *stream,
		      struct relayd_packet *packet)
{
	if (!packet->is_lost)
		stream->lost_by_sender += packet->nr_events;
	packet->is_lost = true;
}

static u64 first_event_time(const struct relayd_packet *packet)
{
	if (load_u16(packet->events) == RINGTAP_EXTENDED_ID)
		return load_u64(packet->events + sizeof(u16) + sizeof(u32));
	return packet->begin + (u32)(load_u32(packet->events + sizeof(u16)) -
				     (u32)packet->begin);
}

/*
 * Sends one packet of events. Its begin time must not be before the last
 * beacon, so it is moved forward if necessary, but never past the first event.
 */
static int send_events(struct relayd_trace *trace, struct relayd_packet *packet)
{
	struct relayd_stream *stream = account_packet(trace, packet);
	u64 first_time;

	if (!packet->size)
		return 0;
	first_time = first_event_time(packet);
	/*
	 * An empty packet with a beacon's time has already moved the stream
	 * past this event. Time must not go backwards in a stream, so drop the
	 * packet.
	 */
	if (first_time < stream->end) {
		mark_lost(stream, packet);
		return 0;
	}
	return send_packet(
		trace, stream,
		max_u64(packet->begin,
			min_u64(first_time, earliest_begin(trace, stream))),
		packet);
}

/*
 * Sends a beacon on every open stream. Each beacon is one clock tick earlier
 * than the previous one, because babeltrace2 warns about equal timestamps.
 */
static int send_beacons(struct relayd_trace *trace)
{
	u64 time = trace->beacon_time;
	struct relayd_stream **stream;
	int err = 0;

	vec_for_each(stream, &trace->open) {
		trace->nr_replies++;
		err = err   ?:
			      relayd_send_beacon(&trace->link, &(*stream)->file,
						 max_u64(time, (*stream)->end));
		time -= time > 0;
	}
	return err ?: confirm_delivery(trace);
}

/*
 * Marks all packets of the batch as lost. The next packet of each stream
 * reports their events as lost.
 */
void relayd_trace_drop_batch(struct relayd_trace *trace)
{
	struct relayd_packet *packet;

	for (packet = trace->batch.packets; packet; packet = packet->next)
		if (packet->stream >= 0)
			mark_lost(account_packet(trace, packet), packet);
}

/* Sends the batch. On return, each packet is written or marked as lost. */
int relayd_trace_send(struct relayd_trace *trace)
{
	struct relayd_packet *packet = trace->batch.packets;
	int err = 0;

	for (; packet && packet->stream >= 0 && !err; packet = packet->next)
		err = send_events(trace, packet);
	err = err ?: confirm_delivery(trace);
	if (err)
		relayd_trace_drop_batch(trace);
	if (err || !packet)
		return err;
	trace->beacon_time = max_u64(trace->beacon_time, packet->end);
	return send_beacons(trace);
}

/*
 * Extends each stream to the end of the recording with an empty packet, because
 * analyses skip any period that some stream does not cover.
 */
static int end_streams(struct relayd_trace *trace)
{
	struct relayd_stream **stream;
	int err = 0;

	vec_for_each(stream, &trace->open)
		err = err ?: send_empty_packet(trace, *stream, trace->end);
	return err ?: confirm_delivery(trace);
}

int relayd_trace_finish(struct relayd_trace *trace)
{
	struct relayd_link *link = &trace->link;
	struct relayd_stream **stream;
	int err = end_streams(trace);

	if (!err && trace->beacon_time)
		err = relayd_link_pause(link, LINGER_NS);

	vec_for_each(stream, &trace->open)
		err = err						     ?:
			      relayd_rotate_out_file(link, &(*stream)->file) ?:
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

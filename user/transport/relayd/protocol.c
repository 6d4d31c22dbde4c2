// SPDX-License-Identifier: GPL-2.0-only
/*
 * In this protocol, numbers are big-endian, the size of a string includes its
 * NUL, and fields are not aligned. lttng-tools installs no library or header
 * for the protocol, so it is implemented here.
 */
#include <endian.h>
#include <errno.h>
#include <time.h>

#include "transport/relayd/protocol.h"
#include "util/units.h"

#define MAJOR 2
#define MINOR 11
#define MAX_PATH_SIZE 4096

#define STATUS_OK 10
#define ALL_WRITTEN 0
#define NOT_YET_WRITTEN 1

#define FIRST_PAUSE_NS (200 * NS_PER_US)
#define LONGEST_PAUSE_NS (100 * NS_PER_MS)

/* The requests have the names that lttng-tools gives them. */
enum request {
	RELAYD_ADD_STREAM = 1,
	RELAYD_CREATE_SESSION = 2,
	RELAYD_VERSION = 5,
	RELAYD_SEND_METADATA = 6,
	RELAYD_CLOSE_STREAM = 7,
	RELAYD_DATA_PENDING = 8,
	RELAYD_SEND_INDEX = 13,
	RELAYD_STREAMS_SENT = 16,
	RELAYD_ROTATE_STREAMS = 18,
	RELAYD_CREATE_TRACE_CHUNK = 19,
};

/* An index entry with a packet size of 0 is a beacon. */
struct index_entry {
	__be64 handle;
	__be64 number;
	__be64 packet_bits;
	__be64 content_bits;
	__be64 begin;
	__be64 end;
	__be64 discarded;
	__be64 stream_class;
	__be64 stream_instance;
	__be64 seq_num;
};

static int send_parts(struct relayd_link *link, enum request request,
		      struct iovec fixed, struct iovec rest)
{
	struct {
		__be64 unused;
		__be64 size;
		__be32 request;
		__be32 version;
	} head = { .size = htobe64(fixed.iov_len + rest.iov_len),
		   .request = htobe32(request) };
	struct iovec parts[] = { { &head, sizeof(head) }, fixed, rest };

	return relayd_link_send(link, RELAYD_CONTROL, parts, ARRAY_SIZE(parts));
}

static int send_request(struct relayd_link *link, enum request request,
			void *body, size_t size)
{
	return send_parts(link, request, (struct iovec){ body, size },
			  (struct iovec){});
}

int relayd_receive_replies(struct relayd_link *link, size_t count)
{
	while (count--) {
		__be32 status;
		int err = relayd_link_receive(link, &status, sizeof(status));

		if (err)
			return err;
		if (be32toh(status) != STATUS_OK)
			return -EREMOTEIO;
		relayd_link_note_progress(link);
	}
	return 0;
}

static int receive_handle(struct relayd_link *link, u64 *handle)
{
	__be64 raw = 0;
	int err = relayd_link_receive(link, &raw, sizeof(raw));

	*handle = be64toh(raw);
	return err ?: relayd_receive_replies(link, 1);
}

/* Exchanges protocol versions. Both sides then use the older version. */
int relayd_check_version(struct relayd_link *link)
{
	__be32 version[] = { htobe32(MAJOR), htobe32(MINOR) };
	int err =
		send_request(link, RELAYD_VERSION, version, sizeof(version)) ?:
			relayd_link_receive(link, version, sizeof(version));

	if (err)
		return err;
	if (be32toh(version[0]) != MAJOR)
		return -EPROTO;
	return be32toh(version[1]) < MINOR ? -EPROTONOSUPPORT : 0;
}

/* Appends @text and its NUL, and returns their size in network byte order. */
static __be32 add_text(struct buf *texts, const char *text)
{
	buf_add(texts, text, strlen(text) + 1);
	return htobe32(strlen(text) + 1);
}

static int send_with_texts(struct relayd_link *link, enum request request,
			   void *body, size_t size, const struct buf *texts)
{
	return send_parts(link, request, (struct iovec){ body, size },
			  (struct iovec){ texts->data, texts->size });
}

static int skip_path(struct relayd_link *link)
{
	char path[MAX_PATH_SIZE];
	__be32 size;
	int err = relayd_link_receive(link, &size, sizeof(size));

	if (err)
		return err;
	return be32toh(size) > sizeof(path) ?
		       -EPROTO :
		       relayd_link_receive(link, path, be32toh(size));
}

/*
 * The collector requires every file to belong to a trace chunk. ringtap puts
 * all files in a single chunk, whose id is 0.
 */
static int create_chunk(struct relayd_link *link)
{
	struct __attribute__((packed)) {
		__be64 id;
		__be64 created;
		__be32 name_size;
	} body = { .created = htobe64(time(NULL)) };

	return send_request(link, RELAYD_CREATE_TRACE_CHUNK, &body, sizeof(body)) ?:
		       relayd_receive_replies(link, 1);
}

int relayd_create_session(struct relayd_link *link,
			  const struct relayd_session *session)
{
	struct __attribute__((packed)) {
		__be32 name_size;
		__be32 host_size;
		__be32 folder_size;
		__be32 live_us;
		u8 is_snapshot;
		u8 name_has_date;
		u8 sender[RINGTAP_UUID_SIZE];
		__be64 number;
		__be64 created;
		u8 has_chunk;
		__be64 chunk;
	} body = { .live_us = htobe32(session->live_us),
		   .created = htobe64(time(NULL)) };
	struct buf texts __autobuf = {};
	u64 id;

	body.name_size = add_text(&texts, session->name);
	body.host_size = add_text(&texts, session->host);
	body.folder_size = add_text(&texts, session->folder);
	memcpy(body.sender, session->uuid, sizeof(body.sender));
	return send_with_texts(link, RELAYD_CREATE_SESSION, &body, sizeof(body), &texts) ?:
		       receive_handle(link, &id) ?:
		       skip_path(link)		 ?:
						   create_chunk(link);
}

/* The collector creates @folder if needed, and truncates an existing file. */
int relayd_open_file(struct relayd_link *link, struct relayd_file *file,
		     const char *folder, const char *name)
{
	struct {
		__be32 name_size;
		__be32 folder_size;
		__be64 size_limit;
		__be64 count_limit;
		__be64 chunk;
	} body = {};
	struct buf texts __autobuf = {};

	body.name_size = add_text(&texts, name);
	body.folder_size = add_text(&texts, folder);
	file->nr_sent = 0;
	return send_with_texts(link, RELAYD_ADD_STREAM, &body, sizeof(body), &texts) ?:
		       receive_handle(link, &file->handle);
}

/* Makes the files opened so far visible to live viewers. */
int relayd_publish_files(struct relayd_link *link)
{
	return send_request(link, RELAYD_STREAMS_SENT, NULL, 0) ?:
		       relayd_receive_replies(link, 1);
}

/*
 * Appends @piece to a file that is not a stream. The collector writes either
 * all of @piece or none of it, and sends no reply.
 */
int relayd_append(struct relayd_link *link, const struct relayd_file *file,
		  const struct buf *piece)
{
	struct __attribute__((packed)) {
		__be64 handle;
		__be32 padding;
	} body = { htobe64(file->handle) };

	return send_parts(link, RELAYD_SEND_METADATA,
			  (struct iovec){ &body, sizeof(body) },
			  (struct iovec){ piece->data, piece->size });
}

static int send_position(struct relayd_link *link, enum request request,
			 const struct relayd_file *file)
{
	__be64 body[] = { htobe64(file->handle), htobe64(file->nr_sent - 1) };

	return send_request(link, request, body, sizeof(body));
}

/*
 * Waits until the collector has written the last packet sent to @file, and
 * therefore all earlier packets.
 */
int relayd_wait_until_written(struct relayd_link *link,
			      const struct relayd_file *file)
{
	u64 pause = FIRST_PAUSE_NS;
	__be32 answer;
	int err;

	for (;; pause = min_u64(2 * pause, LONGEST_PAUSE_NS)) {
		err = send_position(link, RELAYD_DATA_PENDING, file) ?:
			      relayd_link_receive(link, &answer,
						  sizeof(answer));
		if (err)
			return err;
		if (be32toh(answer) != NOT_YET_WRITTEN)
			break;
		err = relayd_link_pause(link, pause);
		if (err)
			return err;
	}
	relayd_link_note_progress(link);
	return be32toh(answer) == ALL_WRITTEN ? 0 : -EREMOTEIO;
}

/*
 * Rotates a completely written stream out of its trace chunk, into no chunk.
 * Without this, a viewer that lags behind cannot read the rest of the stream
 * after the stream is closed.
 */
int relayd_rotate_out_file(struct relayd_link *link,
			   const struct relayd_file *file)
{
	/* This has the padding that all 64-bit lttng-relayd versions expect. */
	struct __attribute__((packed)) {
		__be32 count;
		u8 has_chunk[8];
		__be64 chunk;
		__be64 handle;
		__be64 from_seq_num;
	} body = { .count = htobe32(1), .handle = htobe64(file->handle) };

	return send_request(link, RELAYD_ROTATE_STREAMS, &body, sizeof(body)) ?:
		       relayd_receive_replies(link, 1);
}

int relayd_close_file(struct relayd_link *link, const struct relayd_file *file)
{
	return send_position(link, RELAYD_CLOSE_STREAM, file) ?:
		       relayd_receive_replies(link, 1);
}

static int send_index(struct relayd_link *link, const struct relayd_file *file,
		      const struct ringtap_packet_header *header)
{
	struct index_entry entry = {
		.handle = htobe64(file->handle),
		.number = htobe64(file->nr_sent - 1),
		.packet_bits = htobe64(header->packet_size),
		.content_bits = htobe64(header->content_size),
		.begin = htobe64(header->timestamp_begin),
		.end = htobe64(header->timestamp_end),
		.discarded = htobe64(header->events_discarded),
		.stream_class = htobe64(header->stream_id),
		.stream_instance = htobe64(header->stream_instance_id),
		.seq_num = htobe64(header->packet_seq_num),
	};

	return send_request(link, RELAYD_SEND_INDEX, &entry, sizeof(entry));
}

/*
 * Sends a packet and then its index entry. In this order, the collector never
 * has an index entry for which it must wait for the rest of the packet.
 */
int relayd_send_packet(struct relayd_link *link, struct relayd_file *file,
		       const struct ringtap_packet_header *header,
		       const void *events)
{
	u64 size = header->packet_size / 8;
	struct {
		__be64 unused;
		__be64 handle;
		__be64 number;
		__be32 size;
		__be32 padding;
	} head = { .handle = htobe64(file->handle),
		   .number = htobe64(file->nr_sent++),
		   .size = htobe32(size) };
	struct iovec parts[] = { { &head, sizeof(head) },
				 { (void *)header, sizeof(*header) },
				 { (void *)events, size - sizeof(*header) } };

	return relayd_link_send(link, RELAYD_DATA, parts, ARRAY_SIZE(parts)) ?:
		       send_index(link, file, header);
}

/*
 * Tells live viewers that @file will get no event before @time. The collector
 * must already have written all earlier packets.
 */
int relayd_send_beacon(struct relayd_link *link, const struct relayd_file *file,
		       u64 time)
{
	struct index_entry entry = { .handle = htobe64(file->handle),
				     .end = htobe64(time) };

	return send_request(link, RELAYD_SEND_INDEX, &entry, sizeof(entry));
}

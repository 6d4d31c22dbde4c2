// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "format/perfetto/packet_file.h"
#include "util/io.h"
#include "util/zstd_frame.h"

/* Perfetto wants a compressed packet to be smaller than 512 KB. */
#define WRITE_STEP (256 * KIB)
/* The fastest level of both libraries. */
#define COMPRESSION_LEVEL 1

void message_append(struct buf *out, const ProtobufCMessage *message)
{
	char *end = buf_reserve(out,
				protobuf_c_message_get_packed_size(message));

	buf_resize(out,
		   out->size + protobuf_c_message_pack(message, (u8 *)end));
}

/* Each machine has one sequence. The first machine needs no number. */
static void append_packet(struct buf *out, u32 machine, Pf__Packet *packet)
{
	Pf__File part = PF__FILE__INIT;

	packet->sequence = machine + 1;
	packet->has_machine = !!machine;
	packet->machine = machine;
	part.packet = packet;
	message_append(out, &part.base);
}

/* With this much room for the result, zlib fails only for lack of memory. */
static void add_zlib(struct buf *packed, const struct buf *plain)
{
	uLongf size = compressBound(plain->size);

	if (compress2((u8 *)buf_reserve(packed, size), &size,
		      (const u8 *)plain->data, plain->size,
		      COMPRESSION_LEVEL) != Z_OK)
		check_allocation(NULL);
	buf_resize(packed, size);
}

/* Replaces the pending packets with one packet that holds them. */
static void compress_pending(struct packet_file *file)
{
	Pf__Packet packet = PF__PACKET__INIT;
	struct buf packed __autobuf = {};
	ZSTD_CCtx *zstd = NULL;

	/* Older versions of Perfetto cannot read zstd, so "any" means zlib. */
	packet.has_zstd = file->compression == COMPRESSION_ZSTD;
	packet.has_zlib = !packet.has_zstd;
	if (packet.has_zlib)
		add_zlib(&packed, &file->pending);
	else
		zstd_frame_add(&zstd,
			       (struct zstd_settings){ COMPRESSION_LEVEL },
			       &packed, file->pending.data, file->pending.size);
	ZSTD_freeCCtx(zstd);
	packet.zlib = packet.zstd = bytes_of(&packed);
	buf_resize(&file->pending, 0);
	append_packet(&file->pending, 0, &packet);
}

void packet_file_flush(struct packet_file *file)
{
	struct buf *pending = &file->pending;

	if (!file->error && pending->size &&
	    file->compression != COMPRESSION_NONE)
		compress_pending(file);
	if (!file->error)
		file->error = write_all(file->fd, pending->data, pending->size);
	file->size += pending->size;
	buf_resize(pending, 0);
}

void packet_file_add(struct packet_file *file, u32 machine, Pf__Packet *packet)
{
	append_packet(&file->pending, machine, packet);
	if (file->pending.size > WRITE_STEP)
		packet_file_flush(file);
}

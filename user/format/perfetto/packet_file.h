/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes packets to a file, and compresses them in groups if that is wanted. */
#ifndef RINGTAP_FORMAT_PERFETTO_PACKET_FILE_H
#define RINGTAP_FORMAT_PERFETTO_PACKET_FILE_H

#include <perfetto.pb-c.h>

#include "model/write_options.h"
#include "util/buf.h"

/**
 * struct packet_file - the output; set @fd and zero the rest
 * @fd: the file
 * @compression: applies from the next packet_file_flush() on
 * @pending: the packets that have not been written yet
 * @size: the bytes that have been written
 * @error: 0, or the negative errno of the first failure
 */
struct packet_file {
	int fd;
	enum compression compression;
	struct buf pending;
	u64 size;
	int error;
};

void message_append(struct buf *out, const ProtobufCMessage *message);
void packet_file_add(struct packet_file *file, u32 machine, Pf__Packet *packet);
void packet_file_flush(struct packet_file *file);

static inline ProtobufCBinaryData bytes_of(const struct buf *buf)
{
	return (ProtobufCBinaryData){ buf->size, (u8 *)buf_text(buf) };
}

static inline void packet_set_time(Pf__Packet *packet, u64 time)
{
	packet->has_time = true;
	packet->time = time;
}

#endif /* RINGTAP_FORMAT_PERFETTO_PACKET_FILE_H */

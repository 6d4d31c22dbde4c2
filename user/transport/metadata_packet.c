// SPDX-License-Identifier: GPL-2.0-only
#include "transport/metadata_packet.h"

/* The sizes are in bits, and include this header. */
struct metadata_header {
	u32 magic;
	u8 uuid[RINGTAP_UUID_SIZE];
	u32 checksum;
	u32 content_size;
	u32 packet_size;
	u8 compression_scheme;
	u8 encryption_scheme;
	u8 checksum_scheme;
	u8 major;
	u8 minor;
} __attribute__((packed));

_Static_assert(sizeof(struct metadata_header) == METADATA_HEADER_SIZE,
	       "CTF 1.8 fixes the header");

/* Appends @text to @out as one metadata packet, without padding. */
void metadata_add_packet(struct buf *out, const u8 *uuid, const char *text,
			 size_t size)
{
	u32 bits = (sizeof(struct metadata_header) + size) * 8;
	struct metadata_header header = { .magic = METADATA_MAGIC,
					  .content_size = bits,
					  .packet_size = bits,
					  .major = 1,
					  .minor = 8 };

	memcpy(header.uuid, uuid, sizeof(header.uuid));
	buf_add(out, &header, sizeof(header));
	buf_add(out, text, size);
}

/*
 * Converts packetized metadata to plain text, in place. Metadata that is
 * already plain text is left unchanged. Returns false if a packet is damaged.
 */
bool metadata_unpack(struct buf *metadata)
{
	struct metadata_header header;
	size_t at = 0, size = 0;

	if (metadata->size < sizeof(u32) ||
	    load_u32(metadata->data) != METADATA_MAGIC)
		return true;
	while (metadata->size - at >= sizeof(header)) {
		u32 content, total;

		memcpy(&header, metadata->data + at, sizeof(header));
		content = header.content_size / 8;
		total = header.packet_size / 8;
		if (header.magic != METADATA_MAGIC ||
		    content < sizeof(header) || total < content ||
		    total > metadata->size - at)
			return false;
		memmove(metadata->data + size,
			metadata->data + at + sizeof(header),
			content - sizeof(header));
		size += content - sizeof(header);
		at += total;
	}
	if (at != metadata->size)
		return false;
	buf_resize(metadata, size);
	return true;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* CTF metadata is either plain text, or the same text split into packets. */
#ifndef RINGTAP_TRANSPORT_METADATA_PACKET_H
#define RINGTAP_TRANSPORT_METADATA_PACKET_H

#include "util/buf.h"

#define METADATA_MAGIC 0x75d11d57u
#define METADATA_HEADER_SIZE 37

void metadata_add_packet(struct buf *out, const u8 *uuid, const char *text,
			 size_t size);
bool metadata_unpack(struct buf *metadata);

#endif /* RINGTAP_TRANSPORT_METADATA_PACKET_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Compressed packets. Each is a prefix and then one zstd frame, which holds the
 * packet's header and events. The prefix is a frame that zstd skips, so `zstd
 * -d` turns a series of compressed packets into a plain CTF stream.
 */
#ifndef RINGTAP_TRANSPORT_COMPRESSION_H
#define RINGTAP_TRANSPORT_COMPRESSION_H

#include "transport/store.h"
#include "util/zstd_frame.h"

/* A skippable frame's magic number, and the size of its content. */
#define COMPRESSED_MAGIC "\x57\x2a\x4d\x18\x04\0\0\0"
#define COMPRESSED_MAGIC_SIZE (sizeof(COMPRESSED_MAGIC) - 1)

struct compressed_prefix {
	char magic[COMPRESSED_MAGIC_SIZE];
	__le32 frame_size;
};

/**
 * struct compressor - compresses one stream; it starts as zeros
 * @zstd: the library's state
 * @plain: the last packet
 * @packed: the compressed form of @plain
 * @ratio: the size of the last compressed packet, relative to its plain size
 * @compress_ns: the time that compressing it took, for each plain byte
 * @write_ns: the time that the last write took, for each byte
 * @was_skipped: the last packet was urgent, and is no smaller than it was
 */
struct compressor {
	ZSTD_CCtx *zstd;
	struct buf plain;
	struct buf packed;
	double ratio;
	double compress_ns;
	double write_ns;
	bool was_skipped;
};

size_t compress_packet(struct compressor *compressor,
		       const struct ringtap_packet_header *header,
		       const struct packet *packet);
int compressor_write(struct compressor *compressor, struct store *store,
		     int stream);
void compressor_free(struct compressor *compressor);

size_t compressed_size(const struct compressed_prefix *prefix);
const char *decompress_packet(const struct buf *packed, struct buf *plain);

#endif /* RINGTAP_TRANSPORT_COMPRESSION_H */

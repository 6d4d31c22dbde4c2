// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <time.h>

#include "transport/compression.h"
#include "transport/ctf_files.h"
#include "util/units.h"

/* On scheduler events, the default of 3 saves only about 5% more. */
#define LEVEL 1
/* No block of a frame is smaller than this, unless it is empty. */
#define SMALLEST_BLOCK 4

/*
 * Compressing saves time if the output is slow enough, as a network link often
 * is.
 */
static bool saves_time(const struct compressor *compressor)
{
	return compressor->compress_ns <=
	       compressor->write_ns * (1 - compressor->ratio);
}

static double ns_per_byte(u64 start, size_t size)
{
	return (double)(clock_ns(CLOCK_MONOTONIC) - start) / (double)size;
}

static void pack(struct compressor *compressor, int level)
{
	struct compressed_prefix prefix;
	const struct buf *plain = &compressor->plain;
	struct buf *packed = &compressor->packed;

	buf_resize(packed, sizeof(prefix));
	zstd_frame_add(&compressor->zstd, (struct zstd_settings){ level },
		       packed, plain->data, plain->size);
	memcpy(prefix.magic, COMPRESSED_MAGIC, sizeof(prefix.magic));
	prefix.frame_size = htole32(packed->size - sizeof(prefix));
	memcpy(packed->data, &prefix, sizeof(prefix));
}

/*
 * Puts the compressed packet in @compressor->packed, and returns its size. An
 * urgent packet takes the quickest way to the output. That may be zstd's lowest
 * level, which only copies.
 */
size_t compress_packet(struct compressor *compressor,
		       const struct ringtap_packet_header *header,
		       const struct packet *packet)
{
	struct buf *plain = &compressor->plain;
	u64 start = clock_ns(CLOCK_MONOTONIC);

	buf_resize(plain, 0);
	buf_add(plain, header, sizeof(*header));
	buf_add(plain, packet->events, packet->size);
	compressor->was_skipped = packet->is_urgent && !saves_time(compressor);
	pack(compressor, compressor->was_skipped ? ZSTD_minCLevel() : LEVEL);
	if (!compressor->was_skipped) {
		compressor->ratio = (double)compressor->packed.size /
				    (double)plain->size;
		compressor->compress_ns = ns_per_byte(start, plain->size);
	}
	return compressor->packed.size;
}

/* Appends the last compressed packet to @stream. Returns 0 or a negative errno. */
int compressor_write(struct compressor *compressor, struct store *store,
		     int stream)
{
	u64 start = clock_ns(CLOCK_MONOTONIC);
	int err = store->ops->append_compressed(store, stream,
						&compressor->packed);

	compressor->write_ns = ns_per_byte(start, compressor->packed.size);
	return err;
}

/* The compressor can be used again afterwards. */
void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
	buf_free(&compressor->plain);
	buf_free(&compressor->packed);
	*compressor = (struct compressor){};
}

/* Returns the size of a packet with its prefix, or 0 if @prefix is not valid. */
size_t compressed_size(const struct compressed_prefix *prefix)
{
	size_t size = le32toh(prefix->frame_size);

	if (memcmp(prefix->magic, COMPRESSED_MAGIC, sizeof(prefix->magic)) !=
		    0 ||
	    size > ZSTD_compressBound(MAX_PACKET_SIZE))
		return 0;
	return sizeof(*prefix) + size;
}

/*
 * Returns NULL, or what is wrong with the packet. After a success, @plain holds
 * at least a header.
 */
const char *decompress_packet(const struct buf *packed, struct buf *plain)
{
	const size_t start = sizeof(struct compressed_prefix);
	const char *frame;
	size_t frame_size;
	u64 size;

	if (packed->size < start ||
	    compressed_size((void *)packed->data) != packed->size)
		return FAULT_NO_HEADER;
	frame = packed->data + start;
	frame_size = packed->size - start;
	size = ZSTD_getFrameContentSize(frame, frame_size);
	if (size < sizeof(struct ringtap_packet_header) ||
	    size > MAX_PACKET_SIZE ||
	    size / ZSTD_BLOCKSIZE_MAX > frame_size / SMALLEST_BLOCK)
		return FAULT_NO_HEADER;

	buf_resize(plain, size);
	if (ZSTD_decompress(plain->data, size, frame, frame_size) != size)
		return "does not decompress";
	return NULL;
}

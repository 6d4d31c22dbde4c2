// SPDX-License-Identifier: GPL-2.0-only
/* The input is what `ringtap convert -` reads. */
#include <sys/mman.h>

#include "common/fuzz.h"
#include "format/ctf/side_data.h"
#include "transport/compression.h"
#include "transport/pipe_receiver.h"
#include "util/io.h"

static int nr_opened, nr_closed;
static struct buf copy;

static void check_plain(const char *name)
{
	REQUIRE(*name && *name != '.' && !strchr(name, '/'));
}

static int put_file(struct store *store, const char *name,
		    const struct buf *content)
{
	if (!streq(name, CTF_METADATA_FILE)) {
		REQUIRE(starts_with(name, SIDE_DATA_FOLDER "/"));
		check_plain(name + strlen(SIDE_DATA_FOLDER "/"));
	}
	buf_add(&copy, content->data, content->size);
	return 0;
}

static int open_stream(struct store *store, const char *name)
{
	check_plain(name);
	REQUIRE(!streq(name, CTF_METADATA_FILE));
	return nr_opened++;
}

static int append(struct store *store, int stream,
		  const struct ringtap_packet_header *header,
		  const struct packet *packet)
{
	REQUIRE(stream >= 0 && stream < nr_opened);
	REQUIRE(header->packet_size == (sizeof(*header) + packet->size) * 8);
	buf_add(&copy, packet->events, packet->size);
	return 0;
}

static int append_compressed(struct store *store, int stream,
			     const struct buf *packed)
{
	struct buf plain __autobuf = {};

	REQUIRE(stream >= 0 && stream < nr_opened);
	REQUIRE(!decompress_packet(packed, &plain));
	buf_add(&copy, packed->data, packed->size);
	return 0;
}

static int close_stream(struct store *store, int stream)
{
	nr_closed++;
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct store_ops ops = {
		put_file, open_stream, append, close_stream,
		.append_compressed = append_compressed
	};
	struct store store = { &ops, "the store", -1 };
	int fd __autoclose = memfd_create("input", 0);
	struct pipe_input input = { fd, "the input" };

	if (write_all(fd, data, size) || lseek(fd, 0, SEEK_SET))
		abort();
	nr_opened = 0;
	nr_closed = 0;
	if (!pipe_read_preamble(&input))
		pipe_receive(&input, &store);
	REQUIRE(nr_closed == nr_opened && copy.size <= size);
	buf_free(&copy);
	return 0;
}

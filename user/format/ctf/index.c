// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <errno.h>
#include <fcntl.h>

#include "format/ctf/index.h"
#include "transport/ctf_files.h"
#include "util/io.h"

#define INDEX_MAGIC 0xc1f1dcc1u
#define ENTRY_WORDS 9

static void add_entry(struct buf *index, u64 offset,
		      const struct ringtap_packet_header *header)
{
	const u64 entry[ENTRY_WORDS] = {
		htobe64(offset),
		htobe64(header->packet_size),
		htobe64(header->content_size),
		htobe64(header->timestamp_begin),
		htobe64(header->timestamp_end),
		htobe64(header->events_discarded),
		htobe64(header->stream_id),
		htobe64(header->stream_instance_id),
		htobe64(header->packet_seq_num),
	};

	buf_add(index, entry, sizeof(entry));
}

/*
 * Writes the index of a stream in LTTng's format, version 1.1. Close the stream
 * first: babeltrace 1.5 silently skips packets that the index does not list.
 * Returns 0 or a negative errno.
 */
int index_write(struct store *store, const char *stream_name)
{
	const u32 head[] = { htobe32(INDEX_MAGIC), htobe32(1), htobe32(1),
			     htobe32(ENTRY_WORDS * sizeof(u64)) };
	char *name __autofree = xasprintf(CTF_INDEX_FOLDER "/%s.idx",
					  stream_name);
	int fd __autoclose = openat(store->domain_fd, stream_name,
				    O_RDONLY | O_CLOEXEC);
	struct ringtap_packet_header header;
	struct buf index __autobuf = {};
	u64 offset = 0;
	int err;

	if (fd < 0)
		return -errno;
	buf_add(&index, head, sizeof(head));
	while (!(err = pread_all(fd, &header, sizeof(header), offset))) {
		if (header.packet_size / 8 < sizeof(header))
			return -EBADMSG;
		add_entry(&index, offset, &header);
		offset += header.packet_size / 8;
	}
	return err == -ENODATA ? store->ops->put_file(store, name, &index) :
				 err;
}

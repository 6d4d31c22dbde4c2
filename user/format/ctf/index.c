// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>

#include "format/ctf/index.h"
#include "format/ctf/stream_file.h"
#include "transport/ctf_files.h"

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
 * Returns the path of the index of the file @stream_name. The caller frees it.
 * The index of a compressed file describes the plain file that it unpacks to.
 */
char *index_path(const char *stream_name)
{
	return xasprintf(CTF_INDEX_FOLDER "/%.*s.idx",
			 (int)strcspn(stream_name, "."), stream_name);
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
	char *path __autofree = index_path(stream_name);
	struct ringtap_packet_header header;
	struct buf index __autobuf = {};
	struct stream_file file = {};
	int err = stream_file_open(&file, store->domain_fd, stream_name);
	u64 plain_offset = 0;

	buf_add(&index, head, sizeof(head));
	while (!err && file.offset < file.size &&
	       !(err = stream_file_read_header(&file, &header))) {
		add_entry(&index, plain_offset, &header);
		plain_offset += header.packet_size / 8;
		file.offset += file.stored_size;
	}
	stream_file_close(&file);
	return err ?: store->ops->put_file(store, path, &index);
}

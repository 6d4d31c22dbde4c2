// SPDX-License-Identifier: GPL-2.0-only
/* The functions here print nothing, and return a negative errno on failure. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "format/ctf/statedump.h"
#include "format/ctf/stream_file.h"
#include "transport/compression.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

#define SEARCH_STEP (64 * KIB)
#define FAULT_CUT_SHORT "is cut short"

/*
 * Returns true if a collector stored the trace. A collector creates an "index"
 * folder inside every folder, including that of the side data.
 */
bool stream_files_are_collected(const char *domain)
{
	char *path __autofree = xasprintf("%s/" SIDE_DATA_FOLDER "/index",
					  domain);

	return !access(path, F_OK);
}

/*
 * Returns true if a stream whose last packet has the header @last is complete.
 * A complete stream ends with an empty packet that is not its first packet. The
 * exception is a collector's stream, which may never get a second packet.
 */
bool stream_has_end(const struct ringtap_packet_header *last, bool is_collected)
{
	if (!last->packet_seq_num)
		return is_collected;
	return last->content_size / 8 == sizeof(*last);
}

/* Such a file begins with a frame, where ringtap's begin with a prefix. */
static bool is_from_zstd_program(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	__le32 magic;

	return !pread_all(fd, &magic, sizeof(magic), 0) &&
	       (le32toh(magic) == ZSTD_MAGICNUMBER ||
		le32toh(magic) == ZSTD_MAGIC_SKIPPABLE_START);
}

/*
 * Lists the files of the streams in the folder @domain. The files of one stream
 * are consecutive, oldest first. Unlike the other functions, this logs an error
 * and returns -1 on failure.
 */
int stream_files_list(const char *domain, struct strings *names)
{
	struct strings all = {};
	int err = list_directory(AT_FDCWD, domain, &all);
	u32 lane, cpu;
	char **name;

	if (err)
		return fail_with(err, "cannot read %s", domain);
	vec_for_each(name, &all) {
		char *path __autofree = xasprintf("%s/%s", domain, *name);
		char *original __autofree = xasprintf("%s" COMPRESSED_SUFFIX,
						      *name);

		/* Without --rm, `zstd -d` leaves both forms of a file. */
		if (!stream_name_parse(*name, &lane, &cpu) ||
		    strings_have(&all, original))
			continue;
		if (!err && stream_name_is_compressed(*name) &&
		    is_from_zstd_program(path))
			err = fail(
				"%s was not compressed by ringtap; undo that with `zstd -d --rm`, and use `ringtap convert --compression zstd`",
				path);
		strings_add(names, *name);
	}
	strings_free(&all);
	return err;
}

int stream_file_open(struct stream_file *file, int dir_fd, const char *path)
{
	struct stat status;

	file->fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status))
		return -errno;
	file->is_compressed = stream_name_is_compressed(path);
	file->size = status.st_size;
	file->offset = 0;
	return S_ISDIR(status.st_mode) ? -EISDIR : 0;
}

static bool has_valid_size(const struct ringtap_packet_header *header)
{
	return header->packet_size == header->content_size &&
	       !(header->packet_size % 8) &&
	       header->packet_size / 8 >= sizeof(*header) &&
	       header->packet_size / 8 <= MAX_PACKET_SIZE;
}

static int fail_packet(struct stream_file *file, const char *fault)
{
	file->fault = fault;
	return -EBADMSG;
}

/* Reads the first @size bytes of the packet at @file->offset. */
static int read_start(struct stream_file *file, void *data, size_t size)
{
	if (file->size - file->offset < size)
		return fail_packet(file, FAULT_CUT_SHORT);
	return pread_all(file->fd, data, size, file->offset);
}

static int decompress(struct stream_file *file,
		      struct ringtap_packet_header *header)
{
	struct buf packed __autobuf = {};
	struct compressed_prefix prefix;
	int err = read_start(file, &prefix, sizeof(prefix));

	if (err)
		return err;
	file->stored_size = compressed_size(&prefix);
	if (!file->stored_size)
		return fail_packet(file, FAULT_NO_HEADER);
	if (file->stored_size > file->size - file->offset)
		return fail_packet(file, FAULT_CUT_SHORT);
	buf_resize(&packed, file->stored_size);
	err = read_start(file, packed.data, packed.size);
	if (err)
		return err;

	file->fault = decompress_packet(&packed, &file->data);
	if (file->fault)
		return -EBADMSG;
	memcpy(header, file->data.data, sizeof(*header));
	return header->packet_size == file->data.size * 8ull ?
		       0 :
		       fail_packet(file, FAULT_NO_HEADER);
}

/*
 * Reads the header of the packet at @file->offset, and sets @file->stored_size.
 * Checks only that the header's sizes are possible.
 */
int stream_file_read_header(struct stream_file *file,
			    struct ringtap_packet_header *header)
{
	int err = file->is_compressed ?
			  decompress(file, header) :
			  read_start(file, header, sizeof(*header));

	if (err)
		return err;
	if (!has_valid_size(header))
		return fail_packet(file, FAULT_NO_HEADER);
	if (!file->is_compressed)
		file->stored_size = header->packet_size / 8;
	return 0;
}

/*
 * Reads the rest of the packet whose @header was just read. It does not check
 * the events, and does not advance.
 */
int stream_file_read_events(struct stream_file *file,
			    const struct ringtap_packet_header *header,
			    struct packet *packet)
{
	u64 next_seq_num = file->last.magic ? file->last.packet_seq_num + 1 : 0;

	packet_from_header(packet, header, &next_seq_num);
	buf_resize(&file->data, sizeof(*header) + packet->size);
	packet->events = (const u8 *)file->data.data + sizeof(*header);
	return file->is_compressed ?
		       0 :
		       pread_all(file->fd, file->data.data + sizeof(*header),
				 packet->size, file->offset + sizeof(*header));
}

static const char *header_fault(const struct stream_file *file,
				const struct ringtap_packet_header *header)
{
	const struct ringtap_packet_header *last = &file->last;

	if (header->magic != RINGTAP_CTF_MAGIC || header->stream_id ||
	    header->cpu_id != file->cpu ||
	    header->stream_instance_id !=
		    RINGTAP_STREAM_INSTANCE(file->lane, file->cpu) ||
	    !has_valid_size(header))
		return FAULT_NO_HEADER;
	if (file->uuid &&
	    memcmp(header->uuid, file->uuid, sizeof(header->uuid)) != 0)
		return FAULT_OTHER_TRACE;
	if (!file->is_compressed &&
	    header->packet_size / 8 > file->size - file->offset)
		return FAULT_CUT_SHORT;
	if (header->timestamp_begin < last->timestamp_end ||
	    header->timestamp_end < header->timestamp_begin ||
	    header->events_discarded < last->events_discarded ||
	    (last->magic && header->packet_seq_num <= last->packet_seq_num))
		return "is out of order";
	return NULL;
}

static const char *events_fault(const struct stream_file *file,
				struct packet *packet)
{
	u64 end = packet->end;

	if (!packet_measure(packet, &file->trace->schema) || packet->end > end)
		return "has an event that is unknown or malformed";
	packet->end = end;
	return NULL;
}

/*
 * Hides the state dump, which is all that an opening packet holds. No event of
 * the dump is as long as zeros[], so that many zero bytes mean that the data
 * never reached the disk. Returns the fault, or NULL.
 */
static const char *skip_state_dump(struct packet *packet)
{
	static const u8 zeros[128];
	bool is_unwritten = memmem(packet->events, packet->size, zeros,
				   sizeof(zeros));

	packet->size = 0;
	return is_unwritten ? "was only partly written" : NULL;
}

/*
 * Returns 1 for a packet, 0 at the end of the file, or a negative errno. After
 * -EBADMSG, @file->fault describes the damage.
 */
int stream_file_read(struct stream_file *file, struct packet *packet)
{
	struct ringtap_packet_header header;
	int err;

	if (file->offset >= file->size)
		return 0;
	err = stream_file_read_header(file, &header);
	if (err)
		return err;
	file->fault = header_fault(file, &header);
	if (file->fault)
		return -EBADMSG;

	err = stream_file_read_events(file, &header, packet);
	if (err)
		return err;
	if (!header.packet_seq_num)
		file->fault = skip_state_dump(packet);
	else if (statedump_is_loss(packet->events, packet->size))
		packet->size = 0;
	else if (file->checks_events)
		file->fault = events_fault(file, packet);
	if (file->fault)
		return -EBADMSG;

	file->last = header;
	file->offset += file->stored_size;
	return 1;
}

/* @found has the magic number of a packet, and is followed by @size bytes. */
static bool may_be_packet(const struct stream_file *file, const char *found,
			  size_t size)
{
	struct ringtap_packet_header header;

	if (file->is_compressed || size < sizeof(header))
		return true;
	memcpy(&header, found, sizeof(header));
	return !header_fault(file, &header);
}

/* Advances to the next possible packet, or to the end of the file. */
int stream_file_skip_damage(struct stream_file *file)
{
	static const u32 plain_magic = RINGTAP_CTF_MAGIC;
	const void *magic = file->is_compressed ? (void *)COMPRESSED_MAGIC :
						  (void *)&plain_magic;
	size_t magic_size = file->is_compressed ? COMPRESSED_MAGIC_SIZE :
						  sizeof(plain_magic);
	size_t smallest = file->is_compressed ?
				  sizeof(struct compressed_prefix) :
				  sizeof(file->last);
	struct buf *window = &file->data;

	for (file->offset++; file->offset + smallest <= file->size;
	     file->offset += window->size - (magic_size - 1)) {
		const char *found, *end;
		int err;

		buf_resize(window,
			   min_u64(file->size - file->offset, SEARCH_STEP));
		err = pread_all(file->fd, window->data, window->size,
				file->offset);
		if (err)
			return err;
		end = window->data + window->size;
		for (found = window->data;
		     (found = memmem(found, end - found, magic, magic_size));
		     found++) {
			if (may_be_packet(file, found, end - found)) {
				file->offset += found - window->data;
				return 0;
			}
		}
	}
	file->offset = file->size;
	return 0;
}

void stream_file_close(struct stream_file *file)
{
	close_fd(&file->fd);
	buf_free(&file->data);
}

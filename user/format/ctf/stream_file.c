// SPDX-License-Identifier: GPL-2.0-only
/* The functions here print nothing, and return a negative errno on failure. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "format/ctf/statedump.h"
#include "format/ctf/stream_file.h"
#include "transport/ctf_files.h"
#include "util/io.h"

#define SEARCH_STEP (64 * KIB)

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

int stream_file_open(struct stream_file *file, const char *path, int flags)
{
	struct stat status;

	file->fd = open(path, flags | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status))
		return -errno;
	file->size = status.st_size;
	file->offset = 0;
	return S_ISDIR(status.st_mode) ? -EISDIR : 0;
}

static const char *header_fault(const struct stream_file *file,
				const struct ringtap_packet_header *header)
{
	const struct ringtap_packet_header *last = &file->last;

	if (header->magic != RINGTAP_CTF_MAGIC || header->stream_id ||
	    header->cpu_id != file->cpu ||
	    header->stream_instance_id !=
		    RINGTAP_STREAM_INSTANCE(file->lane, file->cpu) ||
	    header->packet_size != header->content_size ||
	    header->packet_size % 8 ||
	    header->packet_size / 8 < sizeof(*header) ||
	    header->packet_size / 8 > MAX_PACKET_SIZE)
		return "has no valid header";
	if (file->uuid &&
	    memcmp(header->uuid, file->uuid, sizeof(header->uuid)) != 0)
		return FAULT_OTHER_TRACE;
	if (header->packet_size / 8 > file->size - file->offset)
		return "is cut short";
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
	u64 next_seq_num = file->last.magic ? file->last.packet_seq_num + 1 : 0;
	struct ringtap_packet_header header;
	int err;

	if (file->offset >= file->size)
		return 0;
	file->fault = "is cut short";
	if (file->size - file->offset < sizeof(header))
		return -EBADMSG;
	err = pread_all(file->fd, &header, sizeof(header), file->offset);
	if (err)
		return err;
	file->fault = header_fault(file, &header);
	if (file->fault)
		return -EBADMSG;

	packet_from_header(packet, &header, &next_seq_num);
	buf_resize(&file->events, packet->size);
	packet->events = (const u8 *)file->events.data;
	err = pread_all(file->fd, file->events.data, packet->size,
			file->offset + sizeof(header));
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
	file->offset += header.packet_size / 8;
	return 1;
}

/* Advances to the next possible packet header, or to the end of the file. */
int stream_file_skip_damage(struct stream_file *file)
{
	const u32 magic = RINGTAP_CTF_MAGIC;
	struct buf *window = &file->events;

	for (file->offset++; file->offset + sizeof(file->last) <= file->size;
	     file->offset += window->size - (sizeof(magic) - 1)) {
		const char *found;
		int err;

		buf_resize(window,
			   min_u64(file->size - file->offset, SEARCH_STEP));
		err = pread_all(file->fd, window->data, window->size,
				file->offset);
		if (err)
			return err;
		for (found = window->data;
		     (found = memmem(found, window->data + window->size - found,
				     &magic, sizeof(magic)));
		     found++) {
			struct ringtap_packet_header header;
			size_t at = found - window->data;

			if (window->size - at >= sizeof(header))
				memcpy(&header, found, sizeof(header));
			if (window->size - at < sizeof(header) ||
			    !header_fault(file, &header)) {
				file->offset += at;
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
	buf_free(&file->events);
}

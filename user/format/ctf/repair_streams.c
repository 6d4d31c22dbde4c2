// SPDX-License-Identifier: GPL-2.0-only
/*
 * Removes damaged packets from each stream, and adds a closing packet where
 * that is missing.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "format/ctf/index.h"
#include "format/ctf/repair_streams.h"
#include "format/ctf/stream_file.h"
#include "model/event_names.h"
#include "transport/compression.h"
#include "transport/ctf_files.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

#define COPY_STEP MIB
#define INDEX_HEADER_SIZE 16

struct span {
	u64 offset;
	u64 size;
};

/**
 * struct scanned_file - the result of scanning one file of a stream
 * @name: the file's name in &repair.domain
 * @lane: the stream's lane
 * @cpu: the stream's CPU
 * @size: the file's size
 * @intact: the ranges of the file that hold intact packets
 * @nr_packets: the number of intact packets
 * @fault: what is wrong with the first damaged packet, or NULL
 * @fault_offset: the offset of that packet
 * @last: the header of the stream's last intact packet, in this file or an
 *        earlier one; zeros if there is none
 * @is_last: this is the stream's last file
 */
struct scanned_file {
	const char *name;
	u32 lane;
	u32 cpu;
	u64 size;
	VEC(struct span) intact;
	u64 nr_packets;
	const char *fault;
	u64 fault_offset;
	struct ringtap_packet_header last;
	bool is_last;
};

static void add_intact(struct scanned_file *file, u64 offset, u64 size)
{
	struct span *last =
		file->intact.count ?
			&file->intact.items[file->intact.count - 1] :
			NULL;

	if (last && last->offset + last->size == offset)
		last->size += size;
	else
		vec_push(&file->intact, (struct span){ offset, size });
	file->nr_packets++;
}

static int scan(struct repair *repair, struct name_finder *finder,
		struct scanned_file *file)
{
	char *path __autofree = xasprintf("%s/%s", repair->domain, file->name);
	struct stream_file reader = { .trace = &repair->trace,
				      .uuid = repair->trace.uuid,
				      .lane = file->lane,
				      .cpu = file->cpu,
				      .checks_events = true,
				      .last = file->last };
	int ret = stream_file_open(&reader, AT_FDCWD, path);

	while (ret >= 0 && reader.offset < reader.size) {
		u64 offset = reader.offset;
		struct packet packet;

		ret = interrupt_is_pending() ?
			      -EINTR :
			      stream_file_read(&reader, &packet);
		if (ret > 0) {
			add_intact(file, offset, reader.offset - offset);
			repair->tags |= packet.tags;
			name_finder_read(finder, &packet, &repair->names);
		} else if (ret == -EBADMSG) {
			file->fault_offset = file->fault ? file->fault_offset :
							   offset;
			file->fault = file->fault ?: reader.fault;
			ret = stream_file_skip_damage(&reader);
		}
		progress(file->name, reader.offset, reader.size);
	}
	file->size = reader.size;
	file->last = reader.last;
	stream_file_close(&reader);
	return ret < 0 ? fail_with(ret, "cannot read %s", path) : 0;
}

static int copy_span(int from, int to, struct span span)
{
	struct buf data __autobuf = {};
	int err = 0;

	while (span.size && !err) {
		buf_resize(&data, min_u64(span.size, COPY_STEP));
		err = pread_all(from, data.data, data.size, span.offset) ?:
			      write_all(to, data.data, data.size);
		span.offset += data.size;
		span.size -= data.size;
	}
	return err;
}

/*
 * Damage at the end of the file is truncated. For damage elsewhere, the intact
 * packets are copied to a temporary file, which then replaces the original.
 */
static int keep_intact(int domain_fd, int fd, const struct scanned_file *file)
{
	char *temporary __autofree = xasprintf(TEMP_NAME_FORMAT, file->name);
	const struct span *span = file->intact.items;
	int copy_fd __autoclose = -1;
	int err = 0;

	if (!span || (file->intact.count == 1 && !span->offset))
		return ftruncate(fd, span ? (off_t)span->size : 0) ? -errno : 0;

	copy_fd = create_private_file(domain_fd, temporary);
	if (copy_fd < 0)
		return copy_fd;
	vec_for_each(span, &file->intact)
		err = err ?: copy_span(fd, copy_fd, *span);
	if (!err && (fsync(copy_fd) ||
		     renameat(domain_fd, temporary, domain_fd, file->name)))
		err = -errno;
	if (err)
		unlinkat(domain_fd, temporary, 0);
	return err;
}

static u64 intact_size(const struct scanned_file *file)
{
	const struct span *span;
	u64 size = 0;

	vec_for_each(span, &file->intact)
		size += span->size;
	return size;
}

static int open_for_writing(const struct repair *repair,
			    const struct scanned_file *file)
{
	int fd = openat(repair->domain_fd, file->name,
			O_RDWR | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int remove_damage(struct repair *repair, const struct scanned_file *file)
{
	int fd __autoclose = open_for_writing(repair, file);
	int err = fd < 0 ? fd : keep_intact(repair->domain_fd, fd, file);

	if (err)
		return fail_with(err, "cannot repair %s/%s", repair->domain,
				 file->name);
	repair_log_change(
		repair, file->name,
		"removed %llu bytes, as the packet at offset %llu %s; kept %llu packets",
		file->size - intact_size(file), file->fault_offset, file->fault,
		file->nr_packets);
	return 0;
}

static void add_empty_packet(struct buf *out, const struct scanned_file *file,
			     const struct ringtap_packet_header *header)
{
	struct compressor compressor = {};

	if (!stream_name_is_compressed(file->name)) {
		buf_add(out, header, sizeof(*header));
		return;
	}
	compress_packet(&compressor, header, &(struct packet){});
	buf_add(out, compressor.packed.data, compressor.packed.size);
	compressor_free(&compressor);
}

/*
 * Appends a closing packet, after an opening packet if the stream is empty. The
 * closing packet skips a sequence number to mark a gap, because the events that
 * were still in the kernel's buffers were never counted.
 */
static void add_closing_packet(struct repair *repair,
			       const struct scanned_file *file, u64 time)
{
	struct ringtap_packet_header ends[2] = { {
		.magic = RINGTAP_CTF_MAGIC,
		.stream_instance_id = RINGTAP_STREAM_INSTANCE(file->lane,
							      file->cpu),
		.timestamp_begin = repair->trace.begin,
		.timestamp_end = repair->trace.begin,
		.cpu_id = file->cpu,
	} };
	struct buf data __autobuf = {};
	int fd __autoclose = open_for_writing(repair, file);
	u64 size = intact_size(file);
	int err;

	memcpy(ends[0].uuid, repair->trace.uuid, RINGTAP_UUID_SIZE);
	if (file->last.magic)
		ends[0] = file->last;
	ends[0].content_size = ends[0].packet_size = sizeof(*ends) * 8;
	ends[1] = ends[0];
	ends[1].timestamp_begin = ends[0].timestamp_end;
	ends[1].timestamp_end = max_u64(time, ends[0].timestamp_end);
	ends[1].packet_seq_num += 2;

	if (!file->last.magic)
		add_empty_packet(&data, file, &ends[0]);
	add_empty_packet(&data, file, &ends[1]);
	err = fd < 0 ? fd : pwrite_all(fd, data.data, data.size, size);
	if (!err) {
		repair_log_change(repair, file->name,
				  "added its end, with a loss of unknown size");
		return;
	}
	/*
	 * This is only a warning: readers accept a stream with no closing
	 * packet, and the disk may still be full.
	 */
	if (fd >= 0)
		(void)!ftruncate(fd, (off_t)size);
	warning("cannot mark the loss at the end of %s/%s: %s", repair->domain,
		file->name, strerror(-err));
}

/*
 * Removes an index that does not match its stream. babeltrace 1.5 trusts the
 * index, and skips packets that it does not list.
 */
static void remove_stale_index(struct repair *repair,
			       const struct scanned_file *file, bool changed)
{
	char *name __autofree = index_path(file->name);
	struct buf index __autobuf = {};

	if (read_file_at(repair->domain_fd, name, &index))
		return;
	if (!changed && index.size >= INDEX_HEADER_SIZE &&
	    index.size - INDEX_HEADER_SIZE ==
		    file->nr_packets *
			    be32toh(load_u32(index.data + INDEX_HEADER_SIZE -
					     sizeof(u32))))
		return;
	if (!unlinkat(repair->domain_fd, name, 0))
		repair_log_change(repair, name,
				  "removed, as it does not match its stream");
}

/*
 * Fails if no packet is intact and some have another trace's UUID. The side
 * data is then wrong, and a repair would remove every packet.
 */
static int check_uuid(const struct repair *repair,
		      const struct scanned_file *files, size_t count)
{
	bool has_other_uuid = false;
	size_t i;

	for (i = 0; i < count; i++) {
		if (files[i].nr_packets)
			return 0;
		has_other_uuid |= streq(files[i].fault ?: "",
					FAULT_OTHER_TRACE);
	}
	return has_other_uuid ?
		       fail("%s/%s/info belongs to another trace, so the streams are left as they are",
			    repair->domain, SIDE_DATA_FOLDER) :
		       0;
}

static int repair_files(struct repair *repair, struct scanned_file *files,
			size_t count)
{
	struct scanned_file *file;
	bool is_collected = stream_files_are_collected(repair->domain);
	u64 end = 0;

	for (file = files; file < files + count; file++)
		end = max_u64(end, file->last.timestamp_end);
	for (file = files; file < files + count; file++) {
		bool lacks_end = file->is_last &&
				 !stream_has_end(&file->last,
						 is_collected && !file->fault);

		remove_stale_index(repair, file, file->fault || lacks_end);
		if (file->fault && remove_damage(repair, file))
			return -1;
		if (lacks_end)
			add_closing_packet(repair, file, end);
		repair->was_cut_off |= lacks_end;
	}
	return 0;
}

int repair_streams(struct repair *repair)
{
	struct scanned_file *files __autofree = NULL;
	struct name_finder finder;
	struct strings names = {};
	size_t count = 0, i;
	char **name;
	int err = stream_files_list(repair->domain, &names);

	files = xzalloc(names.count * sizeof(*files));
	name_finder_init(&finder, &repair->trace);
	vec_for_each(name, &names) {
		struct scanned_file *file = &files[count];

		if (err || !stream_name_parse(*name, &file->lane, &file->cpu))
			continue;
		file->name = *name;
		file->is_last = true;
		if (count++ && file[-1].lane == file->lane &&
		    file[-1].cpu == file->cpu) {
			file[-1].is_last = false;
			file->last = file[-1].last;
		}
		err = scan(repair, &finder, file);
	}
	progress_end();
	name_finder_free(&finder);

	err = err ?: check_uuid(repair, files, count);
	err = err ?: repair_files(repair, files, count);
	for (i = 0; i < count; i++)
		free(files[i].intact.items);
	strings_free(&names);
	return err;
}

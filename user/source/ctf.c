// SPDX-License-Identifier: GPL-2.0-only
/* Reads a CTF directory that ringtap wrote. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "source/ctf.h"
#include "trace/side_data.h"
#include "util/io.h"
#include "util/log.h"

#define MAX_PACKET_SIZE (64 * MIB)

/**
 * struct stored_stream - the files of one stream
 * @source: yields its packets
 * @input: counts what is read
 * @lane: of the stream
 * @paths: its files, oldest first
 * @file: index of the one being read
 * @fd: that file, or -1
 * @offset: of its next packet
 * @next_seq_num: the number that means no gap
 * @events: those of the last packet
 */
struct stored_stream {
	struct packet_source source;
	struct input *input;
	u32 lane;
	struct strings paths;
	size_t file;
	int fd;
	u64 offset;
	u64 next_seq_num;
	struct buf events;
};

static int damaged(const struct stored_stream *stream, int err,
		   const char *what)
{
	if (err && err != -ENODATA)
		return fail_with(err, "cannot read %s", stream->source.name);
	return fail("%s is damaged: the packet at offset %llu %s",
		    stream->source.name, stream->offset, what);
}

static int read_packet(struct stored_stream *stream, struct packet *packet)
{
	struct ringtap_packet_header header;
	int err = pread_all(stream->fd, &header, sizeof(header),
			    stream->offset);

	if (err)
		return damaged(stream, err, "is cut short");
	if (header.magic != RINGTAP_CTF_MAGIC ||
	    header.cpu_id != stream->source.cpu ||
	    header.stream_instance_id !=
		    RINGTAP_STREAM_INSTANCE(stream->lane, header.cpu_id) ||
	    header.packet_size != header.content_size ||
	    header.packet_size % 8 || header.packet_size / 8 < sizeof(header) ||
	    header.packet_size / 8 > MAX_PACKET_SIZE)
		return damaged(stream, 0, "has no valid header");

	packet_from_header(packet, &header, &stream->next_seq_num);
	buf_resize(&stream->events, packet->size);
	err = pread_all(stream->fd, stream->events.data, packet->size,
			stream->offset + sizeof(header));
	if (err)
		return damaged(stream, err, "is cut short");

	packet->events = (const u8 *)stream->events.data;
	stream->offset += sizeof(header) + packet->size;
	stream->input->done += sizeof(header) + packet->size;
	return 1;
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct stored_stream *stream =
		container_of(source, struct stored_stream, source);
	struct stat status;

	for (; stream->file < stream->paths.count; stream->file++) {
		if (stream->fd < 0) {
			source->name = stream->paths.items[stream->file];
			stream->fd = open(source->name, O_RDONLY | O_CLOEXEC);
			stream->offset = 0;
		}
		if (stream->fd < 0 || fstat(stream->fd, &status))
			return damaged(stream, -errno, "");
		if (stream->offset < (u64)status.st_size)
			return read_packet(stream, packet);
		close_fd(&stream->fd);
	}
	buf_free(&stream->events);
	return 0;
}

/* A stream's files are LANE_CPU and LANE_CPU_N. */
static bool parse_file_name(const char *name, u32 *lane, u32 *cpu)
{
	for (*lane = 0; *lane < RINGTAP_NR_LANES; ++*lane) {
		const char *rest = name + strlen(lane_names[*lane]);
		unsigned long number;
		char *end;

		if (!starts_with(name, lane_names[*lane]) || *rest != '_')
			continue;
		number = strtoul(rest + 1, &end, 10);
		*cpu = number;
		return end > rest + 1 && (!*end || *end == '_') &&
		       number < MAX_CPUS;
	}
	return false;
}

/* Names come sorted, so the files of one stream follow each other. */
static void add_file(struct input *input, const char *domain, const char *name)
{
	struct stored_stream *stream = NULL;
	struct stat status;
	u32 lane, cpu;
	char *path;

	if (!parse_file_name(name, &lane, &cpu))
		return;
	if (input->streams.count)
		stream = container_of(
			input->streams.items[input->streams.count - 1],
			struct stored_stream, source);
	if (!stream || stream->lane != lane || stream->source.cpu != cpu) {
		stream = xzalloc(sizeof(*stream));
		*stream = (struct stored_stream){
			.source = { .next = next_packet, .cpu = cpu },
			.input = input,
			.lane = lane,
			.fd = -1,
		};
		vec_push(&input->streams, &stream->source);
	}

	path = xasprintf("%s/%s", domain, name);
	if (!stat(path, &status))
		input->size += status.st_size;
	vec_push(&stream->paths, path);
	input->trace.nr_cpus = max_u64(input->trace.nr_cpus, cpu + 1);
}

static void close_input(struct input *input)
{
	struct packet_source **source;

	vec_for_each(source, &input->streams) {
		struct stored_stream *stream =
			container_of(*source, struct stored_stream, source);

		close_fd(&stream->fd);
		strings_free(&stream->paths);
		buf_free(&stream->events);
		free(stream);
	}
	free(input->streams.items);
	trace_free(&input->trace);
	free(input);
}

static int open_side_data(const char *domain)
{
	char *path __autofree = xasprintf("%s/" SIDE_DATA_FOLDER, domain);

	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int load(struct input *input, const char *path)
{
	char *inner __autofree = xasprintf("%s/" CTF_DOMAIN_FOLDER, path);
	int side_fd __autoclose = open_side_data(inner);
	const char *domain = inner;
	struct strings names = {};
	char **name;
	int err;

	if (side_fd < 0 && errno == ENOENT) {
		domain = path;
		side_fd = open_side_data(domain);
	}
	if (side_fd < 0 && errno == ENOENT)
		return fail(
			"%s is not a trace that ringtap wrote: it has no %s/%s",
			path, CTF_DOMAIN_FOLDER, SIDE_DATA_FOLDER);
	err = side_fd < 0 ? -errno : list_directory(AT_FDCWD, domain, &names);
	if (err)
		return fail_with(err, "cannot read %s", path);

	err = side_data_read(side_fd, path, &input->trace);
	vec_for_each(name, &names)
		add_file(input, domain, *name);
	strings_free(&names);
	return err;
}

/* @path is the trace, or the folder inside it that has the streams. */
struct input *ctf_input_open(const char *path)
{
	struct input *input = xzalloc(sizeof(*input));

	trace_init(&input->trace);
	input->close = close_input;
	if (load(input, path)) {
		close_input(input);
		return NULL;
	}
	return input;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Receives the output of `ringtap record -o -`, and treats it as untrusted. */
#include <endian.h>
#include <errno.h>

#include "transport/compression.h"
#include "transport/ctf_files.h"
#include "transport/directory.h"
#include "transport/pipe_format.h"
#include "transport/pipe_receiver.h"
#include "util/file_limit.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define MAX_FILES 64
#define READ_STEP MIB

struct received_stream {
	int handle;
	u32 lane;
	u32 cpu;
};

/**
 * struct receiver - the state of one pipe_receive() call
 * @fd: the input
 * @label: the name of the input in messages
 * @is_compressed: the packets are compressed
 * @store: where the trace is written
 * @offset: the position of the current frame in the input
 * @body: the body of the current frame
 * @plain: the packet in @body, if that had to be decompressed
 * @files: the names of the files received so far
 * @streams: the open streams, indexed by stream number
 * @nr_packets: the number of packets stored so far
 */
struct receiver {
	int fd;
	const char *label;
	bool is_compressed;
	struct store *store;
	u64 offset;
	struct buf body;
	struct buf plain;
	struct strings files;
	VEC(struct received_stream) streams;
	u64 nr_packets;
};

static int fail_damaged(const struct receiver *in, const char *what)
{
	return fail("%s is damaged: the frame at offset %llu %s", in->label,
		    in->offset, what);
}

static int check_write(const struct receiver *in, int err)
{
	return err ? fail_with(err, "cannot write to %s", in->store->label) : 0;
}

/*
 * Reads @size bytes into @in->body. The buffer grows in steps as data arrives,
 * so a corrupt frame size cannot cause a large allocation.
 */
static int read_body(struct receiver *in, size_t size)
{
	buf_resize(&in->body, 0);
	while (in->body.size < size) {
		size_t step = min_u64(size - in->body.size, READ_STEP);
		ssize_t done = read_up_to(in->fd, buf_reserve(&in->body, step),
					  step);

		if (done < 0)
			return fail_with((int)done, "cannot read %s",
					 in->label);
		buf_resize(&in->body, in->body.size + done);
		if ((size_t)done < step)
			return fail("%s was cut off after %s", in->label,
				    format_size(in->offset).text);
	}
	return 0;
}

/* Reads the start of the data in @in->fd, and sets @in->is_compressed. */
int pipe_read_preamble(struct pipe_input *in)
{
	struct buf escaped __autobuf = {};
	struct pipe_preamble preamble;
	ssize_t done;
	u32 version;

	if (isatty(in->fd))
		return fail(
			"%s is a terminal; pipe `ringtap record -o -` into this",
			in->label);
	done = read_up_to(in->fd, &preamble, sizeof(preamble));
	if (done < 0)
		return fail_with((int)done, "cannot read %s", in->label);
	if (!done)
		return fail("%s is empty: the recording did not begin",
			    in->label);
	if (memcmp(preamble.magic, PIPE_MAGIC,
		   min_u64(done, PIPE_MAGIC_SIZE)) != 0) {
		buf_add_visible(&escaped, (char *)&preamble, done, "");
		return fail(
			"%s is not from `ringtap record -o -`: it begins with \"%s\"",
			in->label, escaped.data);
	}
	if ((size_t)done < sizeof(preamble))
		return fail("%s was cut off after %zd bytes", in->label, done);
	version = le32toh(preamble.version);
	in->is_compressed = version == PIPE_VERSION_COMPRESSED;
	if (version != PIPE_VERSION && !in->is_compressed)
		return fail(
			"%s has stream version %u, and this ringtap reads versions %d and %d",
			in->label, version, PIPE_VERSION,
			PIPE_VERSION_COMPRESSED);
	return 0;
}

/* Returns the name at the start of the body, or NULL if it is invalid. */
static const char *leading_name(const struct receiver *in)
{
	size_t length = strlen(in->body.data);

	return length < in->body.size && length <= PIPE_MAX_NAME ?
		       in->body.data :
		       NULL;
}

static bool is_file_name(const char *name)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789_";

	if (streq(name, CTF_METADATA_FILE))
		return true;
	if (!starts_with(name, SIDE_DATA_FOLDER "/"))
		return false;
	name += strlen(SIDE_DATA_FOLDER "/");
	return *name && !name[strspn(name, allowed)];
}

static int receive_file(struct receiver *in)
{
	const char *name = leading_name(in);
	struct buf content;

	if (!name || !is_file_name(name))
		return fail_damaged(in, "names no file of a trace");
	if (!strings_have(&in->files, name) && in->files.count == MAX_FILES)
		return fail_damaged(in,
				    "adds more files than a trace can have");

	content = (struct buf){ in->body.data + strlen(name) + 1,
				in->body.size - strlen(name) - 1 };
	if (check_write(in,
			in->store->ops->put_file(in->store, name, &content)))
		return -1;
	if (!strings_have(&in->files, name))
		strings_add(&in->files, name);
	return 0;
}

/* Accepts only LANE_CPU. A pipe never carries the form LANE_CPU_N. */
static bool parse_stream_name(const char *name, struct received_stream *stream)
{
	return stream_name_parse(name, &stream->lane, &stream->cpu) &&
	       strchr(name, '_') == strrchr(name, '_');
}

static int receive_stream(struct receiver *in, unsigned int number)
{
	const char *name = leading_name(in);
	struct received_stream stream, *other;

	if (!name || !parse_stream_name(name, &stream) ||
	    stream_name_is_compressed(name) != in->is_compressed)
		return fail_damaged(in, "names no stream of a trace");
	if (number != in->streams.count)
		return fail_damaged(in, "opens a stream out of turn");
	vec_for_each(other, &in->streams)
		if (other->lane == stream.lane && other->cpu == stream.cpu)
			return fail_damaged(in,
					    "opens a stream for a second time");

	stream.handle = in->store->ops->open_stream(in->store, name);
	if (stream.handle < 0)
		return check_write(in, stream.handle);
	vec_push(&in->streams, stream);
	return 0;
}

static int store_packet(struct receiver *in, int handle,
			const struct ringtap_packet_header *header)
{
	const struct store_ops *ops = in->store->ops;
	u64 next_seq_num = 0;
	struct packet packet;

	if (in->is_compressed)
		return ops->append_compressed(in->store, handle, &in->body);
	packet_from_header(&packet, header, &next_seq_num);
	packet.events = (const u8 *)in->body.data + sizeof(*header);
	return ops->append(in->store, handle, header, &packet);
}

static int receive_packet(struct receiver *in, unsigned int number)
{
	const struct buf *plain = in->is_compressed ? &in->plain : &in->body;
	struct ringtap_packet_header header;
	const struct received_stream *stream;
	const char *fault;

	if (number >= in->streams.count)
		return fail_damaged(in, "is for a stream that was not opened");
	fault = in->is_compressed ? decompress_packet(&in->body, &in->plain) :
				    NULL;
	if (fault)
		return fail_damaged(in, fault);
	if (plain->size < sizeof(header))
		return fail_damaged(in, "is too small for a packet");
	stream = &in->streams.items[number];
	memcpy(&header, plain->data, sizeof(header));
	if (header.magic == __builtin_bswap32(RINGTAP_CTF_MAGIC))
		return fail("%s comes from a machine of the other byte order",
			    in->label);
	if (header.magic != RINGTAP_CTF_MAGIC || header.cpu_id != stream->cpu ||
	    header.stream_instance_id !=
		    RINGTAP_STREAM_INSTANCE(stream->lane, stream->cpu) ||
	    header.content_size != plain->size * 8ull ||
	    header.packet_size != header.content_size)
		return fail_damaged(in, "has no valid packet header");

	if (check_write(in, store_packet(in, stream->handle, &header)))
		return -1;
	in->nr_packets++;
	return 0;
}

/* Returns 1 after the end frame, 0 after any other frame, or -1 on error. */
static int receive_frame(struct receiver *in)
{
	struct pipe_frame frame;
	unsigned int kind;
	int ret = 0;

	if (read_body(in, sizeof(frame)))
		return -1;
	memcpy(&frame, in->body.data, sizeof(frame));
	kind = le16toh(frame.kind);
	if (!kind || (kind > PIPE_END && kind < PIPE_OPTIONAL))
		return fail_damaged(in, "is of no known kind");
	if (le32toh(frame.size) > PIPE_MAX_FRAME)
		return fail_damaged(in, "is larger than any valid frame");
	if (read_body(in, le32toh(frame.size)))
		return -1;

	if (kind == PIPE_FILE)
		ret = receive_file(in);
	else if (kind == PIPE_STREAM)
		ret = receive_stream(in, le16toh(frame.stream));
	else if (kind == PIPE_PACKET)
		ret = receive_packet(in, le16toh(frame.stream));
	else if (kind == PIPE_END)
		ret = 1;
	in->offset += sizeof(frame) + in->body.size;
	return ret;
}

/*
 * The sender writes the metadata after the side data that belongs to it, so the
 * trace is usable as soon as the metadata has arrived.
 */
static enum receive_result final_result(const struct receiver *in,
					bool is_complete)
{
	if (!strings_have(&in->files, CTF_METADATA_FILE))
		return is_complete ? fail("%s holds no trace", in->label) :
				     RECEIVED_NOTHING;
	if (is_complete)
		return RECEIVED_ALL;
	warning("kept the %llu whole packets that arrived before the error; the last events, and the names of tasks that started during the recording, may be missing",
		in->nr_packets);
	return RECEIVED_PART;
}

/*
 * Reads a trace into @store, and logs any error. Call pipe_read_preamble()
 * first. Compressed streams stay compressed. The caller still owns @store, and
 * must close it.
 */
enum receive_result pipe_receive(const struct pipe_input *input,
				 struct store *store)
{
	struct receiver in = { .fd = input->fd,
			       .label = input->label,
			       .is_compressed = input->is_compressed,
			       .store = store,
			       .offset = sizeof(struct pipe_preamble) };
	enum receive_result result;
	struct received_stream *stream;
	int ret = 0;

	raise_file_limit();
	while (!ret)
		ret = receive_frame(&in);
	vec_for_each(stream, &in.streams) {
		int err = store->ops->close_stream(store, stream->handle);

		if (ret > 0 && check_write(&in, err))
			ret = -1;
	}

	result = final_result(&in, ret > 0);
	free(in.streams.items);
	strings_free(&in.files);
	buf_free(&in.body);
	buf_free(&in.plain);
	return result;
}

/* Like pipe_receive(), but writes to the empty directory @dir_fd. */
enum receive_result pipe_receive_to_directory(const struct pipe_input *input,
					      int dir_fd, const char *dir_label)
{
	struct store *store = directory_store_open(dir_fd, dir_label);
	enum receive_result result;

	if (!store)
		return RECEIVED_NOTHING;
	result = pipe_receive(input, store);
	return store->ops->close(store) ? RECEIVED_NOTHING : result;
}

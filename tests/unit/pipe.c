// SPDX-License-Identifier: GPL-2.0-only
/* `-o -` and its receiver. */
#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "numbered.h"
#include "transport/pipe_format.h"
#include "transport/pipe_receiver.h"
#include "transport/pipe_store.h"
#include "unit.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/private_file.h"

#define NR_PACKETS 4
#define EVENTS_EACH 3

static struct buf messages;

static void record(struct store *store)
{
	struct numbered rec;
	int i;

	numbered_open(&rec, store);
	for (i = 0; i < NR_PACKETS; i++)
		numbered_put(&rec, i % 2, EVENTS_EACH);
	numbered_close(&rec);
}

static void make_stream(struct buf *stream)
{
	record(pipe_store_open(create_private_file(AT_FDCWD, unit_path("sent")),
			       false));
	CHECK(!read_file_at(AT_FDCWD, unit_path("sent"), stream));
}

/* Into the folder "out". What it says is in messages. */
static enum receive_result receive(const void *data, size_t size)
{
	int fd __autoclose = memfd_create("in", 0),
	       log __autoclose = memfd_create("log", 0),
	       saved __autoclose = dup(STDERR_FILENO);
	struct pipe_input input = { fd, "the input" };
	enum receive_result result;
	struct store *store;

	remove_tree(unit_path("out"));
	store = open_test_directory("out");
	CHECK(!write_all(fd, data, size) && !lseek(fd, 0, SEEK_SET));
	dup2(log, STDERR_FILENO);
	result = pipe_read_preamble(&input) ? RECEIVED_NOTHING :
					      pipe_receive(&input, store);
	dup2(saved, STDERR_FILENO);
	CHECK(!store->ops->close(store));
	buf_resize(&messages, 0);
	CHECK(!lseek(log, 0, SEEK_SET) && !read_to_end(log, &messages));
	return result;
}

static u64 count_events(void)
{
	return strtoull(unit_shell("babeltrace2 %s | wc -l", unit_path("out")),
			NULL, 10);
}

TEST(pipe_gives_the_trace_that_a_directory_gets)
{
	struct buf stream __autobuf = {};

	make_stream(&stream);
	CHECK_EQUAL(receive(stream.data, stream.size), RECEIVED_ALL);
	CHECK_EQUAL(messages.size, 0);
	CHECK_EQUAL(count_events(), (u64)NR_PACKETS * EVENTS_EACH);
	record(open_test_directory("direct"));
	unit_shell(
		"cd %s; diff <(babeltrace2 out) <(babeltrace2 direct); diff -r -I ^uuid {out,direct}/kernel/.ringtap",
		unit_path(""));
}

TEST(pipe_cut_anywhere_keeps_whole_packets)
{
	struct buf stream __autobuf = {};
	size_t at = sizeof(struct pipe_preamble);
	bool has_metadata = false;
	u64 nr_events = 0;

	make_stream(&stream);
	CHECK_EQUAL(receive(stream.data, at - 1), RECEIVED_NOTHING);
	while (at < stream.size) {
		const char *body = stream.data + at + sizeof(struct pipe_frame);
		struct pipe_frame frame;
		size_t size, cuts[3], i;

		memcpy(&frame, stream.data + at, sizeof(frame));
		size = le32toh(frame.size);
		cuts[0] = at;
		cuts[1] = at + 3;
		cuts[2] = at += sizeof(frame) + size;
		cuts[2]--;
		for (i = 0; i < ARRAY_SIZE(cuts); i++) {
			CHECK_EQUAL(receive(stream.data, cuts[i]),
				    has_metadata ? RECEIVED_PART :
						   RECEIVED_NOTHING);
			CHECK_HAS(messages.data, "was cut off");
		}
		if (has_metadata) {
			CHECK_EQUAL(count_events(), nr_events);
			unit_shell("grep -q early %s",
				   unit_path("out/kernel/.ringtap/cmdlines"));
		}
		if (le16toh(frame.kind) == PIPE_PACKET &&
		    size > sizeof(struct ringtap_packet_header))
			nr_events += EVENTS_EACH;
		has_metadata |= le16toh(frame.kind) == PIPE_FILE &&
				streq(body, "metadata");
	}
	CHECK_EQUAL(nr_events, (u64)NR_PACKETS * EVENTS_EACH);
}

static void add_frame(struct buf *stream, u16 kind, u16 number,
		      const void *body, u32 size)
{
	struct pipe_frame frame = { htole16(kind), htole16(number),
				    htole32(size) };

	buf_add(stream, &frame, sizeof(frame));
	if (body)
		buf_add(stream, body, size);
}

/* Puts the frame before the end of a good stream, which has two streams. */
static void check_refused(const struct buf *good, u16 kind, u16 number,
			  const void *body, u32 size, const char *why)
{
	struct buf stream __autobuf = {};

	buf_add(&stream, good->data, good->size - sizeof(struct pipe_frame));
	add_frame(&stream, kind, number, body, size);
	add_frame(&stream, PIPE_END, 0, NULL, 0);
	CHECK_EQUAL(receive(stream.data, stream.size), RECEIVED_PART);
	CHECK_HAS(messages.data, why);
	CHECK_EQUAL(count_events(), (u64)NR_PACKETS * EVENTS_EACH);
}

TEST(pipe_takes_only_the_names_of_a_trace)
{
	static const char *const names[] = {
		"../x",		".ringtap/../x", ".ringtap/..", ".ringtap/",
		".ringtap/a/b", ".ringtap",	 "x",		"",
		"ring_01",	"ring_8192",	 "ring_2/x",	"ring_2_1",
	};
	struct buf good __autobuf = {};
	size_t i;

	make_stream(&good);
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		check_refused(&good, PIPE_FILE, 0, names[i],
			      strlen(names[i]) + 1, "names no file");
		check_refused(&good, PIPE_STREAM, 2, names[i],
			      strlen(names[i]) + 1, "names no stream");
	}
	check_refused(&good, PIPE_FILE, 0, "metadata", 8, "names no file");
	check_refused(&good, PIPE_FILE, 0, "ring_0", 7, "names no file");
	check_refused(&good, PIPE_STREAM, 2, "ring_0", 7, "second time");
	check_refused(&good, PIPE_STREAM, 3, "ring_5", 7, "out of turn");
	CHECK(!*unit_shell("find %s -name x", unit_path("")));
}

TEST(pipe_checks_sizes_and_counts)
{
	struct ringtap_packet_header header = { .magic = RINGTAP_CTF_MAGIC };
	struct buf good __autobuf = {};
	int i;

	make_stream(&good);
	check_refused(&good, PIPE_END + 1, 0, NULL, 0, "no known kind");
	check_refused(&good, PIPE_PACKET, 0, NULL, ~0u, "larger than any");
	check_refused(&good, PIPE_PACKET, 0, &header, 83, "too small");
	check_refused(&good, PIPE_PACKET, 2, &header, 84, "not opened");
	check_refused(&good, PIPE_PACKET, 0, &header, 84, "no valid packet");
	header.content_size = header.packet_size = 8 * sizeof(header);
	check_refused(&good, PIPE_PACKET, 1, &header, 84, "no valid packet");
	header.magic = __builtin_bswap32(header.magic);
	check_refused(&good, PIPE_PACKET, 0, &header, 84, "other byte order");

	buf_resize(&good, good.size - sizeof(struct pipe_frame));
	add_frame(&good, PIPE_OPTIONAL + 7, 0, "new", 3);
	for (i = 0; i < 100; i++) {
		char *name __autofree = xasprintf(".ringtap/f%d", i);

		add_frame(&good, PIPE_FILE, 0, name, strlen(name) + 1);
	}
	CHECK_EQUAL(receive(good.data, good.size), RECEIVED_PART);
	CHECK_HAS(messages.data, "more files");
}

TEST(pipe_names_what_is_no_stream)
{
	CHECK_EQUAL(receive("", 0), RECEIVED_NOTHING);
	CHECK_HAS(messages.data, "is empty");
	CHECK_EQUAL(receive("Welcome to the board\n", 21), RECEIVED_NOTHING);
	CHECK_HAS(messages.data, "begins with \"Welcome to the b\"");
	CHECK_EQUAL(receive(PIPE_MAGIC "\3\0\0", 16), RECEIVED_NOTHING);
	CHECK_HAS(messages.data, "version 3");
	CHECK_EQUAL(receive(PIPE_MAGIC "\1\0\0\0\4\0\0\0\0\0\0", 24),
		    RECEIVED_NOTHING);
	CHECK_HAS(messages.data, "holds no trace");
}

// SPDX-License-Identifier: GPL-2.0-only
/* Tests the order, the losses and the fields that the event reader returns. */
#include "fixture.h"
#include "model/event_reader.h"
#include "unit.h"
#include "util/units.h"

#define WAKING_FIELDS                                               \
	"char comm[16];8;16;0\npid_t pid;24;4;1\nint prio;28;4;1\n" \
	"__be16 port;32;2;0\ns8 small;34;1;1\n__data_loc char[] why;36;4;0"
#define WAKING_PRINT "\"%s %s\", REC->comm, __get_str(why)"

/* A stream whose packets each hold one event, or none. */
struct fake_stream {
	struct packet_source source;
	VEC(struct packet) packets;
	size_t next;
};

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct fake_stream *stream = container_of(source, struct fake_stream,
						  source);

	if (stream->next == stream->packets.count)
		return 0;
	*packet = stream->packets.items[stream->next++];
	return 1;
}

#define FAKE_STREAM(cpu)                             \
	{                                            \
		{                                    \
			next_packet, cpu, "a stream" \
		}                                    \
	}

static void free_stream(struct fake_stream *stream)
{
	struct packet *packet;

	vec_for_each(packet, &stream->packets)
		free((void *)packet->events);
	free(stream->packets.items);
}

static const struct event_class *add_class(struct trace *trace, unsigned int id,
					   const char *system)
{
	char *sample __autofree = make_format(id, WAKING_FIELDS, WAKING_PRINT);
	char *format __autofree = xasprintf("name: sched_waking%s",
					    strchr(sample, '\n'));

	return schema_add(&trace->schema, event_class_parse(system, format, 8));
}

/*
 * Adds a packet with one event, in which thread 7 wakes @pid. @lost is the
 * stream's total of lost events before this event.
 */
static void add_event(struct fake_stream *stream,
		      const struct event_class *class, u32 ticks, u32 pid,
		      u64 lost)
{
	char bytes[48] = {
		[RECORD_TID + 3 * RINGTAP_BIG_ENDIAN] = 7, [32] = 0x12, 0x34, -2
	};
	struct buf record = { bytes, sizeof(bytes) }, encoded = {};

	memcpy(bytes + 8, "sixteen letters!", RINGTAP_COMM_SIZE + 1);
	store_u32(bytes + 24, pid);
	store_u32(bytes + 28, 120);
	store_u32(bytes + 36, 8 << 16 | 40);
	memcpy(bytes + 40, "because", 8);
	buf_add(&encoded, &class->plan->id, sizeof(u16));
	buf_add(&encoded, &ticks, sizeof(ticks));
	encode_record(class, &record, &encoded);
	vec_push(&stream->packets,
		 (struct packet){ .end = ticks,
				  .lost = lost,
				  .events = (u8 *)encoded.data,
				  .size = encoded.size });
}

/*
 * Reads the remaining events, and compares them with @expected. That has
 * "TIME@CPU=PID" for an event and "-COUNT@CPU" for a loss. A "+" after COUNT
 * marks a gap.
 */
static void check_rest(struct event_reader *reader, const char *expected)
{
	struct field_key pid = event_reader_key(reader, "sched_wak*", "pid");
	struct buf seen __autobuf = {};
	const struct event *event;

	while ((event = event_reader_next(reader))) {
		if (event_is_loss(event))
			buf_printf(&seen, "-%llu%s@%u ", event->loss.count,
				   event->loss.gap ? "+" : "", event->cpu);
		else
			buf_printf(&seen, "%llu@%u=%llu ", event_time(event),
				   event->cpu, event_number(event, pid));
	}
	CHECK_HAS(buf_text(&seen), expected);
	CHECK_EQUAL(seen.size, strlen(expected));
}

TEST(reader_gives_the_kernels_fields_of_a_renamed_event)
{
	struct fake_stream stream = FAKE_STREAM(0);
	struct event_reader reader = {};
	const struct event *event;
	struct trace trace;
	char text[32];

	make_trace(&trace, 8);
	buf_puts(&trace.texts[TEXT_CMDLINES], "7 waker\n");
	add_event(&stream, add_class(&trace, 1, "sched"), 10, 42, 0);
	add_event(&stream, add_class(&trace, 2, "other"), 20, 43, 0);
	event_reader_add_stream(&reader, &trace, &stream.source);
#define KEY(field) event_reader_key(&reader, "sched:sched_waking", field)

	event = event_reader_next(&reader);
	CHECK_EQUAL(event_tid(event), 7);
	CHECK(streq(event_task_name(event, 7), "waker"));
	CHECK(!event_task_name(event, 42));
	CHECK_EQUAL(event_number(event, KEY("pid")), 42);
	CHECK(!event_has(event, KEY("tid")));
	CHECK_EQUAL(event_number(event, KEY("prio")), 120);
	CHECK_EQUAL(event_number(event, KEY("port")), 0x1234);
	CHECK_EQUAL(event_number(event, KEY("small")), -2);
	CHECK(event_text(event, KEY("comm"), text, sizeof(text)) &&
	      streq(text, "sixteen letters!"));
	CHECK(event_text(event, KEY("why"), text, 4) && streq(text, "bec"));
	CHECK(!event_text(event, KEY("pid"), text, sizeof(text)));

	event = event_reader_next(&reader);
	CHECK(!event_has(event, KEY("pid")) &&
	      !event_number(event, KEY("pid")));
	event_reader_free(&reader);
	free_stream(&stream);
	trace_free(&trace);
}

/* The traces have different clock rates, and different ids for the same event. */
TEST(reader_merges_traces_by_time_with_their_losses)
{
	struct fake_stream a = FAKE_STREAM(0), b = FAKE_STREAM(1);
	const struct event_class *in_fast, *in_slow;
	struct event_reader reader = {};
	const struct event *loss;
	struct trace fast, slow;

	make_trace(&fast, 8);
	make_trace(&slow, 8);
	slow.clock.frequency = NS_PER_S / 10;
	in_fast = add_class(&fast, 1, "sched");
	in_slow = add_class(&slow, 2, "sched");
	add_event(&a, in_fast, 15, 1, 0);
	add_event(&a, in_fast, 18, 2, 3);
	vec_push(&a.packets, (struct packet){ .lost = 4, .gap = true });
	add_event(&b, in_slow, 2, 3, 0);
	add_event(&b, in_slow, 3, 4, 5);
	event_reader_add_stream(&reader, &slow, &b.source);
	event_reader_add_stream(&reader, &fast, &a.source);

	CHECK_EQUAL(event_time(event_reader_next(&reader)), 15);
	loss = event_reader_peek(&reader);
	CHECK(event_is_loss(loss));
	CHECK_EQUAL(loss->previous_time, 15);
	CHECK_EQUAL(event_time(loss), 18);
	check_rest(&reader, "-3@0 18@0=2 20@1=3 -5@1 30@1=4 -1+@0 ");
	CHECK(!reader.error);
	event_reader_free(&reader);
	free_stream(&a);
	free_stream(&b);
	trace_free(&fast);
	trace_free(&slow);
}

TEST(reader_follows_a_live_stream_and_stops_at_damage)
{
	struct fake_stream stream = FAKE_STREAM(0);
	const struct event_class *class;
	struct event_reader reader = {};
	struct trace trace;

	make_trace(&trace, 8);
	class = add_class(&trace, 1, "sched");
	event_reader_add_stream(&reader, &trace, &stream.source);
	add_event(&stream, class, 10, 1, 0);
	check_rest(&reader, "10@0=1 ");

	add_event(&stream, class, 20, 2, 0);
	add_event(&stream, class, 30, 3, 0);
	add_event(&stream, class, 40, 4, 0);
	stream.packets.items[2].size--;
	event_reader_refill(&reader);
	CHECK(freopen(unit_path("log"), "w", stderr));
	check_rest(&reader, "20@0=2 ");
	CHECK(reader.error && !event_reader_next(&reader));
	fflush(stderr);
	CHECK_HAS(unit_shell("cat %s", unit_path("log")),
		  "a stream is damaged");
	event_reader_free(&reader);
	free_stream(&stream);
	trace_free(&trace);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Tests the writing and reading of ring buffer pages against libtraceevent. */
#include <fcntl.h>
#include <kbuffer.h>

#include "fixture.h"
#include "format/dat/page_writer.h"
#include "format/dat/writer.h"
#include "format/format.h"
#include "model/encoder.h"
#include "unit.h"
#include "util/io.h"
#include "util/private_file.h"

#define PAGE 4096
#define NR_RECORDS 20000

struct expected {
	u64 time;
	size_t size;
	u64 lost;
};

static void fill_pages(struct page_writer *pages, struct expected *records)
{
	static const u64 steps[] = { 1, 1000, 1 << 27, 1ull << 33 };
	u8 record[PAGE] = { 7 };
	u64 time = 1ull << 60;
	u32 i;

	for (i = 0; i < NR_RECORDS; i++) {
		time += steps[unit_random(ARRAY_SIZE(steps))] - unit_random(2);
		records[i] = (struct expected){
			time,
			12 + 4 * (size_t)unit_random(unit_random(50) ? 40 :
								       1000),
			unit_random(200) ? 0 : 1 + unit_random(1000)
		};
		store_u32(record + RECORD_HEAD_SIZE, i);
		CHECK(page_writer_add(pages, time, record, records[i].size,
				      (struct loss){ records[i].lost }));
	}
	CHECK(!page_writer_add(pages, time, record, PAGE - 8, (struct loss){}));
	page_writer_end_page(pages);
}

static void check_pages(size_t long_size)
{
	struct kbuffer *referee = kbuffer_alloc(
		long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
		KBUFFER_ENDIAN_SAME_AS_HOST);
	struct expected *records __autofree =
					 xzalloc(NR_RECORDS * sizeof(*records)),
				 *next = records;
	struct page_writer pages = { .page_size = PAGE,
				     .long_size = long_size };
	struct ringtap_page page;
	size_t at, size;

	fill_pages(&pages, records);
	for (at = 0; at < pages.buf.size; at += PAGE) {
		unsigned long long time;
		const void *record;

		CHECK(ringtap_page_load(&page, pages.buf.data + at, PAGE,
					long_size));
		kbuffer_load_subbuffer(referee, pages.buf.data + at);
		CHECK_EQUAL(page.nr_missed, next->lost);
		CHECK_EQUAL(kbuffer_missed_events(referee), next->lost);
		for (record = kbuffer_read_event(referee, &time); record;
		     record = kbuffer_next_event(referee, &time), next++) {
			CHECK(ringtap_page_next(&page, &size) == record);
			CHECK_EQUAL(
				load_u32((const u8 *)record + RECORD_HEAD_SIZE),
				next - records);
			CHECK(time == next->time && page.time == time &&
			      size == next->size);
		}
		CHECK(!ringtap_page_next(&page, &size) && !page.damaged);
	}
	CHECK_EQUAL(next - records, NR_RECORDS);
	buf_free(&pages.buf);
	kbuffer_free(referee);
}

TEST(pages_read_back_as_libtraceevent_reads_them)
{
	check_pages(8);
	check_pages(4);
}

TEST(discarded_records_and_absolute_times)
{
	const u64 base = (1ull << 60) + 5;
	const u32 words[] = {
		(u32)base,
		base >> 32,
		56,
		0,
		100 << 5 | RING_TYPE_PADDING,
		8,
		0,
		20 << 5 | 2,
		1,
		0,
		900 << 5 | RING_TYPE_TIME_STAMP,
		0,
		3 << 5 | 2,
		2,
		0,
		RING_TYPE_PADDING,
		0xdead,
		0xdead,
	};
	struct ringtap_page page;
	size_t size;

	CHECK(ringtap_page_load(&page, words, sizeof(words), 8));
	CHECK(ringtap_page_next(&page, &size) == (const u8 *)&words[8]);
	CHECK_EQUAL(page.time, base + 120);
	CHECK(ringtap_page_next(&page, &size) == (const u8 *)&words[13]);
	CHECK_EQUAL(page.time, (1ull << 60) + 903);
	CHECK(!ringtap_page_next(&page, &size) && !page.damaged);
}

TEST(damaged_pages_stay_in_bounds)
{
	size_t nr_damaged = 0, round, size, i;
	struct ringtap_page page;
	const u8 *record;

	for (round = 0; round < 100000; round++) {
		u32 *words __autofree = xzalloc(128);

		words[2] = unit_random(120);
		for (i = 4; i < 32; i++)
			words[i] = unit_random(2) ? unit_random(64) :
						    unit_random(~0u);
		ringtap_page_load(&page, words, 128, 8);
		while ((record = ringtap_page_next(&page, &size)))
			CHECK(size >= RECORD_HEAD_SIZE &&
			      record + size <= (u8 *)words + 128);
		nr_damaged += page.damaged;
	}
	CHECK(nr_damaged > 1000);
}

TEST(ring_loss_is_counted_once_and_in_its_place)
{
	const struct ringtap_page counted = { .missed = true, .nr_missed = 10 },
				  marked = { .missed = true }, plain = {};
	struct ringtap_ring_counters known = {};
	u64 lost;

	CHECK(!ringtap_count_ring_loss(
		      &known, &(struct ringtap_ring_counters){ 25, 0, 5 },
		      &counted, &lost) &&
	      lost == 10);
	CHECK(!ringtap_count_ring_loss(
		      &known, &(struct ringtap_ring_counters){ 25, 2, 6 },
		      &plain, &lost) &&
	      lost == 2);
	CHECK(!ringtap_count_ring_loss(
		      &known, &(struct ringtap_ring_counters){ 30, 2, 7 },
		      &marked, &lost) &&
	      lost == 20);
	CHECK(!ringtap_count_ring_loss(
		      &known, &(struct ringtap_ring_counters){ 30, 2, 7 }, NULL,
		      &lost) &&
	      lost == 0);
	CHECK(ringtap_count_ring_loss(
		      &known, &(struct ringtap_ring_counters){ 3, 0, 0 }, NULL,
		      &lost) &&
	      lost == 3);

	known.taken = 4;
	ringtap_count_ring_loss(&known,
				&(struct ringtap_ring_counters){ 3, 0, 9 },
				NULL, &lost);
	CHECK_EQUAL(ringtap_count_stolen(&known), 5);
	CHECK_EQUAL(ringtap_count_stolen(&known), 0);
}

TEST(times_survive_packets_and_never_step_back)
{
	static const u64 times[] = { 5,		  0xffffffff,  0x100000004,
				     0x200000003, 0x300000003, 77,
				     0x300000004 };
	struct page_writer pages = { .page_size = PAGE, .long_size = 8 };
	struct buf record __autobuf = {};
	static struct ringtap_selection plans;
	struct page_encoder encoder;
	struct schema schema = {};
	struct ringtap_page page;
	struct packet packet;
	size_t i;

	plans_add(&plans, schema_add(&schema, make_class("", "\"\"")));
	page_encoder_init(&encoder, 0, PAGE, 0);
	for (i = 0; i < ARRAY_SIZE(times); i++)
		page_writer_add(&pages, times[i], (u16[4]){ 7 }, 8,
				(struct loss){});
	page_writer_add(&pages, times[i - 1], (u16[4]){ 8 }, 8,
			(struct loss){});
	page_writer_end_page(&pages);
	for (i = 0; i < pages.buf.size; i += PAGE)
		CHECK(ringtap_page_load(&page, pages.buf.data + i, PAGE, 8) &&
		      page_encoder_feed(&encoder, &page, &plans));

	CHECK(page_encoder_take(&encoder, &packet));
	/*
	 * One time delta is a tick too large for a compact header, and needs an
	 * extended header, which is 8 bytes longer.
	 */
	CHECK_EQUAL(packet.size, 7 * 12 + 8);
	for (i = 0; i < ARRAY_SIZE(times); i++) {
		CHECK(packet_take_event(&packet, &schema, &record));
		CHECK_EQUAL(packet.begin,
			    times[i] == 77 ? times[i - 1] : times[i]);
	}
	CHECK(encoder.writer.steps_back == 1 && encoder.writer.lost == 1);
	page_encoder_free(&encoder);
	buf_free(&pages.buf);
	schema_free(&schema);
}

/*
 * The packets are small, so that the encoder's fast loop often reaches the end
 * of a packet.
 */
TEST(whole_pages_transcode_to_the_same_records)
{
	static const char *const layouts[] = {
		"u64 a;8;8;0\nu32 b;16;4;0",
		"char a[16];8;16;1\nu8 b;24;1;0\nu64 c;32;8;0",
		"char a[1];8;1;1\nchar b[1];9;1;1\nchar c[1];10;1;1\nchar d[1];11;1;1",
		"u64 a;8;8;0\nu64 b;8;8;0\nu64 c;8;8;0\nu64 d;8;8;0\nu64 e;8;8;0",
		"__data_loc char[] a;8;4;1",
	};
	static struct ringtap_selection plans;
	struct page_writer pages = { .page_size = PAGE, .long_size = 8 };
	struct buf record __autobuf = {}, expected __autobuf = {};
	size_t nr_read = 0, at, i;
	struct page_encoder encoder;
	struct schema schema = {};
	struct ringtap_page page;
	struct packet packet;

	for (i = 0; i < ARRAY_SIZE(layouts); i++) {
		char *format __autofree = make_format(
			i, layouts[i],
			"\"%s%s%s%s\", REC->a, REC->b, REC->c, REC->d");

		plans_add(&plans,
			  schema_add(&schema,
				     event_class_parse("test", format, 8)));
	}
	for (i = 0; i < NR_RECORDS; i++) {
		unit_seed(i);
		make_record(schema_find(&schema, i / 500 % ARRAY_SIZE(layouts)),
			    &record);
		page_writer_add(&pages, i * 3, record.data, record.size,
				(struct loss){});
	}
	page_writer_end_page(&pages);

	page_encoder_init(&encoder, 0, PAGE / 8, 0);
	for (at = 0; at < pages.buf.size; at += PAGE) {
		u8 *exact __autofree = memcpy(xzalloc(PAGE),
					      pages.buf.data + at, PAGE);
		bool is_done = !ringtap_page_load(&page, exact, PAGE, 8);

		while (!is_done) {
			is_done = page_encoder_feed(&encoder, &page, &plans);
			CHECK(page_encoder_take(&encoder, &packet));
			for (; packet.nr_events--; nr_read++) {
				const struct event_class *class =
					packet_take_event(&packet, &schema,
							  &record);

				CHECK(class && packet.begin == nr_read * 3);
				unit_seed(nr_read);
				make_record(class, &expected);
				check_same_fields(class, &expected, &record);
			}
			CHECK_EQUAL(packet.size, 0);
		}
	}
	CHECK_EQUAL(nr_read, NR_RECORDS);
	page_encoder_free(&encoder);
	buf_free(&pages.buf);
	schema_free(&schema);
}

TEST(latency_report_opens_in_trace_cmd)
{
	int fd __autoclose = create_private_file(AT_FDCWD,
						 unit_path("out.dat"));
	struct input *input;
	struct trace trace;

	make_trace(&trace, 8);
	buf_puts(&trace.texts[TEXT_LATENCY],
		 "# tracer: wakeup\n# latency: 12 us\n");
	input = open_trace(store_one_of_each(&trace, "trace"),
			   &(struct input_options){});
	CHECK(input &&
	      !dat_write(input, fd, "out.dat", &(struct write_options){},
			 &(struct written){}));
	CHECK_HAS(unit_shell("trace-cmd report -i %s", unit_path("out.dat")),
		  "# tracer: wakeup\n# latency: 12 us\n");
	input->close(input);
	trace_free(&trace);
}

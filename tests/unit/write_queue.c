// SPDX-License-Identifier: GPL-2.0-only
#include <semaphore.h>
#include <sys/eventfd.h>

#include "buffer/write_queue.h"
#include "transport/compression.h"
#include "unit.h"
#include "util/io.h"

#define PACKET_SIZE (64 * KIB)
#define QUEUE_PACKETS 8
#define NR_PACKETS 100

static u8 events[PACKET_SIZE];

/* Keeps what it is given, and fails for the packet that begins at @fails_at. */
struct log_sink {
	struct packet_sink sink;
	u64 fails_at;
	u64 count;
	bool is_in_order;
	bool was_urgent[NR_PACKETS];
};

static int log_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct log_sink *log = container_of(sink, struct log_sink, sink);

	log->is_in_order &= packet->begin == log->count &&
			    packet->events[PACKET_SIZE - 1] == log->count;
	log->was_urgent[log->count++] = packet->is_urgent;
	return packet->begin == log->fails_at ? -1 : 0;
}

static int put(struct write_queue *queue, struct log_sink *log, u64 number)
{
	const struct packet packet = { .begin = number,
				       .events = events,
				       .size = sizeof(events) };

	events[PACKET_SIZE - 1] = number;
	return write_queue_put(queue, &log->sink, &packet);
}

static sem_t may_run;

/* Stands in for a thread that gets no CPU time. */
static int wait_for_cpu(struct packet_sink *sink, const struct packet *packet)
{
	sem_wait(&may_run);
	return 0;
}

TEST(write_queue_needs_no_thread_to_keep_up)
{
	struct log_sink log = { { log_packet },
				NR_PACKETS,
				.is_in_order = true };
	struct packet_sink stall = { wait_for_cpu };
	struct write_pool *pool = write_pool_start(QUEUE_PACKETS * PACKET_SIZE,
						   -1, (struct thread_step){});
	static u8 large[2 * PACKET_SIZE * QUEUE_PACKETS];
	const struct packet blocker = { .events = large,
					.size = sizeof(large) };
	struct write_queue *queue = write_queue_new(pool);
	u64 i;

	/* Each thread takes the fullest queue, so all of them get stuck. */
	sem_init(&may_run, 0, 0);
	for (i = 0; i < WRITE_POOL_MAX_THREADS; i++)
		CHECK(!write_queue_put(write_queue_new(pool), &stall,
				       &blocker));
	for (i = 0; i < NR_PACKETS; i++)
		CHECK(!put(queue, &log, i));
	CHECK_EQUAL(log.count, NR_PACKETS - QUEUE_PACKETS);
	CHECK(!write_queue_drain(queue));
	CHECK_EQUAL(log.count, NR_PACKETS);
	CHECK(log.is_in_order);
	for (i = 0; i < NR_PACKETS; i++)
		CHECK_EQUAL(log.was_urgent[i],
			    i <= NR_PACKETS - QUEUE_PACKETS / 2);

	for (i = 0; i < WRITE_POOL_MAX_THREADS; i++)
		sem_post(&may_run);
	CHECK(!write_pool_stop(pool));
}

TEST(write_queue_keeps_the_order_and_reports_a_failure)
{
	struct log_sink log = { { log_packet },
				NR_PACKETS - 1,
				.is_in_order = true };
	int failure_fd __autoclose = eventfd(0, EFD_NONBLOCK);
	struct write_pool *pool = write_pool_start(2 * PACKET_SIZE, failure_fd,
						   (struct thread_step){});
	struct write_queue *queue = write_queue_new(pool);
	eventfd_t failures;
	u64 i;

	for (i = 0; i < NR_PACKETS; i++)
		CHECK(!put(queue, &log, i));
	CHECK(write_pool_stop(pool));
	CHECK(log.is_in_order && log.count == NR_PACKETS);
	CHECK(!eventfd_read(failure_fd, &failures));
}

TEST(urgent_packet_is_compressed_only_for_a_slow_output)
{
	const struct ringtap_packet_header header = { RINGTAP_CTF_MAGIC };
	const struct packet packet = { .is_urgent = true,
				       .events = events,
				       .size = sizeof(events) };
	struct compressor compressor = {};
	struct buf plain __autobuf = {};
	int is_slow;

	for (is_slow = 0; is_slow < 2; is_slow++) {
		compressor.ratio = 0.25;
		compressor.compress_ns = 2;
		compressor.write_ns = is_slow ? 3 : 2;
		compress_packet(&compressor, &header, &packet);
		CHECK_EQUAL(compressor.was_skipped, !is_slow);
		CHECK(!decompress_packet(&compressor.packed, &plain));
		CHECK_EQUAL(plain.size, sizeof(header) + sizeof(events));
		CHECK(!memcmp(plain.data + sizeof(header), events,
			      sizeof(events)));
	}
	compressor_free(&compressor);
}

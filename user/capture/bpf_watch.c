// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "capture/bpf_watch.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"

/* This is enough for a few hundred reports. */
#define RING_SIZE (32 * KIB)

struct perf_ring {
	int fd;
	struct perf_event_mmap_page *head;
	size_t size;
};

/* The layout of PERF_RECORD_KSYMBOL. A timestamp follows the name. */
struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type;
	u16 flags;
	char name[];
};

static bool open_ring(struct bpf_watch *watch, u32 cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.ksymbol = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	size_t page = sysconf(_SC_PAGESIZE);
	struct perf_ring ring = { .size = page + round_up(RING_SIZE, page) };

	ring.fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
			       PERF_FLAG_FD_CLOEXEC);
	ring.head = mmap(NULL, ring.size, PROT_READ | PROT_WRITE, MAP_SHARED,
			 ring.fd, 0);
	if (ring.head == MAP_FAILED) {
		close_fd(&ring.fd);
		return false;
	}
	vec_push(&watch->rings, ring);
	return !epoll_ctl(watch->fd, EPOLL_CTL_ADD, ring.fd,
			  &(struct epoll_event){ EPOLLIN | EPOLLET });
}

void bpf_watch_open(struct bpf_watch *watch)
{
	struct cpus online = {};
	bool ok;
	u32 cpu;

	*watch = (struct bpf_watch){ epoll_create1(EPOLL_CLOEXEC) };
	ok = watch->fd >= 0 && !cpus_read(&online, "online");
	for_each_cpu(cpu, &online)
		ok = ok && open_ring(watch, cpu);
	if (!ok)
		bpf_watch_close(watch);
}

static void take_record(const struct ksymbol_record *record,
			struct bpf_reports *reports)
{
	struct bpf_report report = {};

	if (record->header.type == PERF_RECORD_LOST)
		warning("BPF programs are loaded and unloaded too fast to track, so some may have the wrong name");
	if (record->header.type != PERF_RECORD_KSYMBOL)
		return;
	report.time = load_u64((const u8 *)record + record->header.size -
			       sizeof(u64));
	report.symbol = (struct symbol){
		.start = record->address,
		.end = record->address + record->size,
		.text = xasprintf("t %s\t[%s]", record->name,
				  record->type == PERF_RECORD_KSYMBOL_TYPE_BPF ?
					  "bpf" :
					  "__builtin__"),
		.is_unloaded = record->flags &
			       PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
	};
	vec_push(reports, report);
}

static void take_ring(struct perf_event_mmap_page *head,
		      struct bpf_reports *reports)
{
	/*
	 * Acquire: the records must not be read before data_head, or they could
	 * be incomplete. This pairs with the barrier in
	 * perf_output_put_handle().
	 */
	u64 end = __atomic_load_n(&head->data_head, __ATOMIC_ACQUIRE);
	size_t size = end - head->data_tail,
	       at = head->data_tail % head->data_size;
	size_t before_wrap = min_u64(size, head->data_size - at);
	const char *data = (const char *)head + head->data_offset;
	const struct ksymbol_record *record;
	struct buf records __autobuf = {};

	buf_add(&records, data + at, before_wrap);
	buf_add(&records, data, size - before_wrap);
	/*
	 * Release: the copy must finish before data_tail moves, or the kernel
	 * could overwrite the records. This pairs with the kernel's read of
	 * data_tail in perf_output_begin().
	 */
	__atomic_store_n(&head->data_tail, end, __ATOMIC_RELEASE);
	for (at = 0; at < size; at += record->header.size) {
		record = (const struct ksymbol_record *)(records.data + at);
		take_record(record, reports);
	}
}

static int compare_times(const void *a, const void *b)
{
	const struct bpf_report *x = a, *y = b;

	return (x->time > y->time) - (x->time < y->time);
}

/* Adds the reports since the last call to @reports, oldest first. */
void bpf_watch_take(struct bpf_watch *watch, struct bpf_reports *reports)
{
	const struct perf_ring *ring;
	struct epoll_event unused;

	/*
	 * Drain epoll, or a perf event that has hung up would keep @watch->fd
	 * readable.
	 */
	while (watch->rings.count && epoll_wait(watch->fd, &unused, 1, 0) > 0)
		;
	vec_for_each(ring, &watch->rings)
		take_ring(ring->head, reports);
	if (reports->count)
		qsort(reports->items, reports->count, sizeof(*reports->items),
		      compare_times);
}

void bpf_watch_close(struct bpf_watch *watch)
{
	struct perf_ring *ring;

	vec_for_each(ring, &watch->rings) {
		munmap(ring->head, ring->size);
		close(ring->fd);
	}
	free(watch->rings.items);
	close_fd(&watch->fd);
	*watch = (struct bpf_watch){ -1 };
}

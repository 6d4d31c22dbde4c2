// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "capture/perf_rings.h"
#include "util/cpus.h"
#include "util/io.h"

/* The largest record is that of a mapping, which has a path. */
#define LARGEST_RECORD (PATH_MAX + 256)

struct perf_ring {
	int fd;
	struct perf_event_mmap_page *head;
	size_t size;
};

static int open_ring(struct perf_rings *rings, struct perf_event_attr *attr,
		     size_t size, u32 cpu)
{
	size_t page = sysconf(_SC_PAGESIZE);
	struct perf_ring ring = { .size = page + round_up(size, page) };
	int err;

	ring.fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1,
			       PERF_FLAG_FD_CLOEXEC);
	if (ring.fd < 0)
		return -errno;
	ring.head = mmap(NULL, ring.size, PROT_READ | PROT_WRITE, MAP_SHARED,
			 ring.fd, 0);
	if (ring.head == MAP_FAILED) {
		err = -errno;
		close(ring.fd);
		return err;
	}
	vec_push(&rings->list, ring);
	err = epoll_ctl(rings->fd, EPOLL_CTL_ADD, ring.fd,
			&(struct epoll_event){ EPOLLIN | EPOLLET });
	return err ? -errno : 0;
}

/*
 * @attr needs only its clockid, and the bits that choose the records. @size is
 * a power of two. Returns 0 or a negative errno.
 */
int perf_rings_open(struct perf_rings *rings, struct perf_event_attr attr,
		    size_t size)
{
	struct cpus online = {};
	int err;
	u32 cpu;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof(attr);
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.sample_type = PERF_SAMPLE_TIME;
	attr.sample_id_all = 1;
	attr.use_clockid = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = 1;

	*rings = (struct perf_rings){ epoll_create1(EPOLL_CLOEXEC) };
	if (rings->fd < 0)
		return -errno;
	err = cpus_read(&online, "online") ? -ENODEV : 0;
	for_each_cpu(cpu, &online)
		err = err ?: open_ring(rings, &attr, size, cpu);
	if (err)
		perf_rings_close(rings);
	return err;
}

/* Returns true if the ring was so full that it may have refused a record. */
static bool take_ring(struct perf_event_mmap_page *head, struct buf *records)
{
	/*
	 * Acquire: the records must not be read before data_head, or they could
	 * be incomplete. This pairs with the barrier in
	 * perf_output_put_handle().
	 */
	u64 end = __atomic_load_n(&head->data_head, __ATOMIC_ACQUIRE);
	u64 begin = head->data_tail;
	size_t size = end - begin, at = begin % head->data_size;
	size_t before_wrap = min_u64(size, head->data_size - at);
	const char *data = (const char *)head + head->data_offset;

	buf_add(records, data + at, before_wrap);
	buf_add(records, data, size - before_wrap);
	/*
	 * The copy must finish before data_tail moves, or the kernel could
	 * overwrite the records. This pairs with the kernel's read of data_tail
	 * in perf_output_begin(). The load below must not pass this store, or
	 * it could miss that the ring filled up during the copy.
	 */
	__atomic_store_n(&head->data_tail, end, __ATOMIC_SEQ_CST);
	end = __atomic_load_n(&head->data_head, __ATOMIC_SEQ_CST);
	return end - begin + LARGEST_RECORD > head->data_size;
}

/*
 * Stores the new records in @records, one CPU after another. Returns the time
 * after which records may have been lost, or 0 if none were.
 *
 * PERF_RECORD_LOST cannot replace this result. The kernel writes it only with
 * the next record of the same CPU, which may never come.
 */
u64 perf_rings_take(struct perf_rings *rings, struct buf *records)
{
	const struct perf_ring *ring;
	struct epoll_event unused;
	u64 lost_after = 0;

	/*
	 * Drain epoll, or a perf event that has hung up would keep @rings->fd
	 * readable.
	 */
	while (rings->list.count && epoll_wait(rings->fd, &unused, 1, 0) > 0)
		;
	buf_resize(records, 0);
	vec_for_each(ring, &rings->list) {
		u64 last;

		if (!take_ring(ring->head, records) || !records->size)
			continue;
		last = load_u64(records->data + records->size - sizeof(u64));
		lost_after = min_u64(lost_after ?: last, last);
	}
	return lost_after;
}

void perf_rings_close(struct perf_rings *rings)
{
	struct perf_ring *ring;

	vec_for_each(ring, &rings->list) {
		munmap(ring->head, ring->size);
		close(ring->fd);
	}
	free(rings->list.items);
	close_fd(&rings->fd);
	*rings = (struct perf_rings){ -1 };
}

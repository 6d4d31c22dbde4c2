/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A dummy perf event on each CPU. It counts nothing, but its ring buffer gets
 * perf's records of changes, such as new tasks and new code.
 */
#ifndef RINGTAP_CAPTURE_PERF_RINGS_H
#define RINGTAP_CAPTURE_PERF_RINGS_H

#include <linux/perf_event.h>

#include "util/buf.h"

struct perf_ring;

/**
 * struct perf_rings - the perf ring buffers of the online CPUs
 * @fd: polls readable when there are records; -1 if the rings are closed
 * @list: the ring of each CPU
 */
struct perf_rings {
	int fd;
	VEC(struct perf_ring) list;
};

int perf_rings_open(struct perf_rings *rings, struct perf_event_attr attr,
		    size_t size);
u64 perf_rings_take(struct perf_rings *rings, struct buf *records);
void perf_rings_close(struct perf_rings *rings);

/* Pass NULL as @record to get the first one. Returns NULL after the last. */
static inline const struct perf_event_header *perf_record_next(
	const struct buf *records, const struct perf_event_header *record)
{
	const char *next = record ? (const char *)record + record->size :
				    buf_text(records);

	return next < buf_text(records) + records->size ? (const void *)next :
							  NULL;
}

/* The time has no offset of a time namespace. */
static inline u64 perf_record_time(const struct perf_event_header *record)
{
	return load_u64((const u8 *)record + record->size - sizeof(u64));
}

#endif /* RINGTAP_CAPTURE_PERF_RINGS_H */

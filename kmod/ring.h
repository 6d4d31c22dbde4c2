/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RING_H
#define RINGTAP_RING_H

#include "event_table.h"
#include "instance.h"
#include "stream.h"

struct ringtap_ring_cpu;

/**
 * struct ringtap_ring - the ring lane of a recording
 * @lane: the relay channel and its streams
 * @cpus: each CPU's stream and read position
 * @instance: the ftrace instance whose ring buffer the lane drains
 * @stopped: the buffer that ringtap_ring_stop() has disabled, or NULL
 * @has_swapped: a snapshot has swapped the instance's buffer, so the snapshot
 *               buffer may hold records that the lane has not read
 * @events: the events to record, and their plans
 */
struct ringtap_ring {
	struct ringtap_lane lane;
	struct ringtap_ring_cpu __percpu *cpus;
	const struct ringtap_instance *instance;
	struct trace_buffer *stopped;
	bool has_swapped;
	struct ringtap_event_table events;
};

int ringtap_ring_init(struct ringtap_ring *ring,
		      const struct ringtap_instance *instance, const u8 *uuid);
void ringtap_ring_destroy(struct ringtap_ring *ring);
int ringtap_ring_allocate(struct ringtap_ring *ring,
			  const struct ringtap_buffers *buffers);
unsigned long ringtap_ring_count_read(const struct ringtap_ring *ring);
int ringtap_ring_grow(struct ringtap_ring *ring, unsigned long size);
void ringtap_ring_start(struct ringtap_ring *ring);
void ringtap_ring_stop(struct ringtap_ring *ring);
bool ringtap_ring_drain_all(struct ringtap_ring *ring, unsigned long timeout);
void ringtap_ring_discard_pages(struct ringtap_ring *ring);

#endif /* RINGTAP_RING_H */

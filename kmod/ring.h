/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RING_H
#define RINGTAP_RING_H

#include <linux/rwsem.h>
#include <linux/xarray.h>

#include "codec/transcode.h"
#include "instance.h"
#include "stream.h"

struct ringtap_ring_cpu;

/**
 * struct ringtap_ring - the ring lane of a recording
 * @lane: its relay buffers
 * @cpus: each CPU's stream and place in the ring
 * @instance: whose ring buffer it drains
 * @stopped: the buffer that ringtap_ring_stop() has disabled, or NULL
 * @has_swapped: a snapshot has swapped the instance's buffer, so the snapshot
 *               buffer may hold records that the lane has not read
 * @selection_lock: held for reading during a drain; nests in a stream's lock
 * @selection: the plans
 * @module_files: by ftrace's type, the planned events that modules own
 */
struct ringtap_ring {
	struct ringtap_lane lane;
	struct ringtap_ring_cpu __percpu *cpus;
	const struct ringtap_instance *instance;
	struct trace_buffer *stopped;
	bool has_swapped;
	struct rw_semaphore selection_lock;
	struct ringtap_selection *selection;
	struct xarray module_files;
};

int ringtap_ring_init(struct ringtap_ring *ring,
		      const struct ringtap_instance *instance, const u8 *uuid);
void ringtap_ring_destroy(struct ringtap_ring *ring);
int ringtap_ring_add_event(struct ringtap_ring *ring,
			   const struct ringtap_event *event,
			   struct ringtap_plan *plan);
int ringtap_ring_allocate(struct ringtap_ring *ring,
			  const struct ringtap_buffers *buffers);
unsigned long ringtap_ring_count_read(const struct ringtap_ring *ring);
void ringtap_ring_start(struct ringtap_ring *ring);
void ringtap_ring_stop(struct ringtap_ring *ring);
int ringtap_ring_add_own_thread(struct ringtap_ring *ring, pid_t tid);
void ringtap_ring_retire_module(struct ringtap_ring *ring,
				const struct module *mod);

#endif /* RINGTAP_RING_H */

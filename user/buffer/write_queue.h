/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Passes packets to a slow sink, such as one that compresses, in other threads
 * than those that read the kernel's buffers.
 *
 * Each CPU has a queue. A few threads serve all the queues, because the module
 * can hide only a few more threads than there are CPUs. When a queue is half
 * full, its packets are marked as urgent. When it is full, its reader writes the
 * oldest packets itself, as it would without a queue.
 */
#ifndef RINGTAP_BUFFER_WRITE_QUEUE_H
#define RINGTAP_BUFFER_WRITE_QUEUE_H

#include "model/packet.h"
#include "util/thread.h"

#define WRITE_POOL_MAX_THREADS 4

struct write_pool;
struct write_queue;

struct write_pool *write_pool_start(u64 queue_limit, int failure_fd,
				    struct thread_step prepare);
int write_pool_stop(struct write_pool *pool);

struct write_queue *write_queue_new(struct write_pool *pool);
int write_queue_put(struct write_queue *queue, struct packet_sink *sink,
		    const struct packet *packet);
int write_queue_drain(struct write_queue *queue);
void write_queue_hold(struct write_queue *queue, bool held);

#endif /* RINGTAP_BUFFER_WRITE_QUEUE_H */

// SPDX-License-Identifier: GPL-2.0-only
#include <sys/eventfd.h>
#include <unistd.h>

#include "buffer/write_queue.h"
#include "util/log.h"

#define CPUS_PER_THREAD 2

struct waiting_packet {
	struct waiting_packet *next;
	struct packet_sink *sink;
	struct packet packet;
	u8 events[];
};

/**
 * struct write_queue - the packets of one CPU
 * @pool: the pool, whose lock protects the members from @first on
 * @write_lock: held while a packet is taken and written, which keeps their order
 * @first: the oldest packet
 * @last: the newest packet, if there is one
 * @size: the memory that the packets use
 * @nr_queued: the number of packets that were ever added
 * @nr_written: the number of those that have been written
 * @has_thread: a thread of the pool is working on this queue
 */
struct write_queue {
	struct write_pool *pool;
	pthread_mutex_t write_lock;
	struct waiting_packet *first;
	struct waiting_packet *last;
	u64 size;
	u64 nr_queued;
	u64 nr_written;
	bool has_thread;
};

/**
 * struct write_pool - the threads and their queues
 * @queue_limit: the size at which a queue is full
 * @failure_fd: an eventfd, which is signalled when a sink fails; not owned
 * @threads: the threads
 * @lock: protects the members below
 * @wake: signalled for a new packet, and for the end
 * @queues: the queues
 * @is_stopping: no more packets will come, so none is urgent
 * @has_failed: a sink has failed, and has logged the error
 */
struct write_pool {
	u64 queue_limit;
	int failure_fd;
	VEC(pthread_t) threads;
	pthread_mutex_t lock;
	pthread_cond_t wake;
	VEC(struct write_queue *) queues;
	bool is_stopping;
	bool has_failed;
};

static struct waiting_packet *take_oldest(struct write_queue *queue)
{
	struct write_pool *pool = queue->pool;
	struct waiting_packet *oldest;

	pthread_mutex_lock(&pool->lock);
	oldest = queue->first;
	if (oldest) {
		oldest->packet.is_urgent = !pool->is_stopping &&
					   queue->size > pool->queue_limit / 2;
		queue->first = oldest->next;
		queue->size -= sizeof(*oldest) + oldest->packet.size;
	}
	pthread_mutex_unlock(&pool->lock);
	return oldest;
}

/* Also waits for a packet that another thread is writing. */
static void write_oldest(struct write_queue *queue)
{
	struct write_pool *pool = queue->pool;
	struct waiting_packet *oldest;
	int err;

	pthread_mutex_lock(&queue->write_lock);
	oldest = take_oldest(queue);
	err = oldest ? oldest->sink->put(oldest->sink, &oldest->packet) : 0;

	pthread_mutex_lock(&pool->lock);
	queue->nr_written += !!oldest;
	pool->has_failed |= err;
	pthread_mutex_unlock(&pool->lock);
	pthread_mutex_unlock(&queue->write_lock);
	free(oldest);
	if (err)
		eventfd_write(pool->failure_fd, 1);
}

/* Returns the fullest queue that needs a thread, or NULL. */
static struct write_queue *find_work(const struct write_pool *pool)
{
	struct write_queue **queue, *fullest = NULL;

	vec_for_each(queue, &pool->queues)
		if (!(*queue)->has_thread &&
		    (*queue)->size > (fullest ? fullest->size : 0))
			fullest = *queue;
	return fullest;
}

static void run_thread(void *context)
{
	struct write_pool *pool = context;
	struct write_queue *queue;

	pthread_mutex_lock(&pool->lock);
	while ((queue = find_work(pool)) || !pool->is_stopping) {
		if (!queue) {
			pthread_cond_wait(&pool->wake, &pool->lock);
			continue;
		}
		queue->has_thread = true;
		pthread_mutex_unlock(&pool->lock);
		write_oldest(queue);
		pthread_mutex_lock(&pool->lock);
		queue->has_thread = false;
	}
	pthread_mutex_unlock(&pool->lock);
}

/* Each thread calls @prepare first. Logs an error and returns NULL on failure. */
struct write_pool *write_pool_start(u64 queue_limit, int failure_fd,
				    struct thread_step prepare)
{
	u64 nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	size_t wanted = min_u64(max_u64(nr_cpus / CPUS_PER_THREAD, 1),
				WRITE_POOL_MAX_THREADS);
	struct write_pool *pool = xzalloc(sizeof(*pool));

	*pool = (struct write_pool){ queue_limit, failure_fd,
				     .wake = PTHREAD_COND_INITIALIZER };
	mutex_init_inheriting(&pool->lock);
	while (pool->threads.count < wanted) {
		pthread_t thread;
		int err =
			thread_start(&thread, prepare,
				     (struct thread_step){ run_thread, pool });

		if (err) {
			log_error(err, "cannot start a thread");
			write_pool_stop(pool);
			return NULL;
		}
		vec_push(&pool->threads, thread);
	}
	return pool;
}

/*
 * Writes all packets, and frees @pool and its queues. Returns -1 if any write has
 * failed.
 */
int write_pool_stop(struct write_pool *pool)
{
	struct write_queue **queue;
	pthread_t *thread;
	int err;

	pthread_mutex_lock(&pool->lock);
	pool->is_stopping = true;
	pthread_cond_broadcast(&pool->wake);
	pthread_mutex_unlock(&pool->lock);
	vec_for_each(thread, &pool->threads)
		pthread_join(*thread, NULL);

	err = pool->has_failed ? -1 : 0;
	vec_for_each(queue, &pool->queues)
		free(*queue);
	free(pool->queues.items);
	free(pool->threads.items);
	free(pool);
	return err;
}

struct write_queue *write_queue_new(struct write_pool *pool)
{
	struct write_queue *queue = xzalloc(sizeof(*queue));

	queue->pool = pool;
	mutex_init_inheriting(&queue->write_lock);
	pthread_mutex_lock(&pool->lock);
	vec_push(&pool->queues, queue);
	pthread_mutex_unlock(&pool->lock);
	return queue;
}

/*
 * Queues a copy of @packet for @sink. Returns -1 if any write has failed. Only
 * one thread at a time may add to a queue.
 */
int write_queue_put(struct write_queue *queue, struct packet_sink *sink,
		    const struct packet *packet)
{
	struct waiting_packet *copy = xrealloc(NULL,
					       sizeof(*copy) + packet->size);
	struct write_pool *pool = queue->pool;
	int err;

	*copy = (struct waiting_packet){ NULL, sink, *packet };
	copy->packet.events = copy->events;
	if (packet->size)
		memcpy(copy->events, packet->events, packet->size);

	pthread_mutex_lock(&pool->lock);
	while (queue->size > pool->queue_limit) {
		pthread_mutex_unlock(&pool->lock);
		write_oldest(queue);
		pthread_mutex_lock(&pool->lock);
	}
	*(queue->first ? &queue->last->next : &queue->first) = copy;
	queue->last = copy;
	queue->size += sizeof(*copy) + packet->size;
	queue->nr_queued++;
	err = pool->has_failed ? -1 : 0;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->wake);
	return err;
}

/*
 * Returns when the packets that were queued before the call have been written.
 * Returns -1 if any write has failed.
 */
int write_queue_drain(struct write_queue *queue)
{
	struct write_pool *pool = queue->pool;
	u64 goal;
	int err;

	pthread_mutex_lock(&pool->lock);
	for (goal = queue->nr_queued; queue->nr_written < goal;) {
		pthread_mutex_unlock(&pool->lock);
		write_oldest(queue);
		pthread_mutex_lock(&pool->lock);
	}
	err = pool->has_failed ? -1 : 0;
	pthread_mutex_unlock(&pool->lock);
	return err;
}

/* While a queue is held, none of its packets is being written. */
void write_queue_hold(struct write_queue *queue, bool held)
{
	(held ? pthread_mutex_lock : pthread_mutex_unlock)(&queue->write_lock);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/eventfd.h>

#include "transport/relayd/backlog.h"
#include "util/io.h"

/* New packets are dropped while the backlog is this large. */
#define BACKLOG_SIZE (16 * MIB)
/*
 * The limits of a batch, whose delivery is confirmed as a unit. A larger batch
 * uses a high-latency link better, but more events count as lost if the
 * collector dies. Replies are read only after the batch is sent, so they must
 * all fit in the socket's buffer.
 */
#define BATCH_SIZE (2 * MIB)
#define BATCH_PACKETS 512

/* Returns a negative errno. Call relayd_backlog_free() even after a failure. */
int relayd_backlog_init(struct relayd_backlog *backlog)
{
	*backlog = (struct relayd_backlog){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
	};
	return backlog->wake_fd < 0 ? -errno : 0;
}

static void unlock_and_wake(struct relayd_backlog *backlog)
{
	pthread_mutex_unlock(&backlog->lock);
	eventfd_write(backlog->wake_fd, 1);
}

static void free_text(struct relayd_text *text)
{
	free(text->name);
	buf_free(&text->content);
}

static void free_texts(struct relayd_texts *texts)
{
	struct relayd_text *text;

	vec_for_each(text, texts)
		free_text(text);
	free(texts->items);
}

/*
 * Adds @new_text, or replaces the entry of the same name. Takes ownership of
 * the memory of @new_text.
 */
static void replace_text(struct relayd_texts *texts,
			 struct relayd_text new_text)
{
	struct relayd_text *text;

	vec_for_each(text, texts) {
		if (!streq(text->name, new_text.name))
			continue;
		new_text.is_new = text->is_new ||
				  text->content.size != new_text.content.size ||
				  memcmp(text->content.data,
					 new_text.content.data,
					 new_text.content.size) != 0;
		free_text(text);
		*text = new_text;
		return;
	}
	vec_push(texts, new_text);
}

void relayd_backlog_add_text(struct relayd_backlog *backlog, const char *name,
			     const struct buf *content)
{
	struct relayd_text text = { .name = xstrdup(name), .is_new = true };

	buf_add(&text.content, content->data, content->size);
	pthread_mutex_lock(&backlog->lock);
	replace_text(&backlog->texts, text);
	unlock_and_wake(backlog);
}

/* Returns the stream's index. A name that is already known keeps its index. */
int relayd_backlog_add_stream(struct relayd_backlog *backlog, const char *name)
{
	size_t i;

	pthread_mutex_lock(&backlog->lock);
	for (i = 0; i < backlog->sources.count; i++)
		if (streq(backlog->sources.items[i].name, name))
			break;
	if (i == backlog->sources.count)
		vec_push(&backlog->sources,
			 (struct relayd_source){ xstrdup(name) });
	pthread_mutex_unlock(&backlog->lock);
	return (int)i;
}

static u64 memory_size(const struct relayd_packet *packet)
{
	return sizeof(*packet) + packet->size;
}

static void enqueue(struct relayd_backlog *backlog,
		    struct relayd_packet *packet)
{
	*(backlog->first ? &backlog->last->next : &backlog->first) = packet;
	backlog->last = packet;
	backlog->size += memory_size(packet);
}

static void count_dropped(struct relayd_backlog *backlog,
			  const struct relayd_packet *packet)
{
	backlog->report.dropped += packet->nr_events;
	if (packet->size)
		backlog->report.dropped_bytes +=
			sizeof(struct ringtap_packet_header) + packet->size;
}

/*
 * Drops the events of @packet, but keeps its time and its loss counts. They are
 * reported with the stream's next packet, or by relayd_backlog_end().
 */
static void drop(struct relayd_backlog *backlog, struct relayd_source *source,
		 const struct relayd_packet *packet)
{
	count_dropped(backlog, packet);
	source->dropped += packet->nr_events;
	source->last_dropped = source->last_dropped ?:
				       xzalloc(sizeof(*source->last_dropped));
	*source->last_dropped = (struct relayd_packet){
		.stream = packet->stream,
		.instance = packet->instance,
		.begin = packet->end,
		.end = packet->end,
		.lost = packet->lost + packet->nr_events,
		.gap = packet->gap,
	};
}

/*
 * Queues a copy of a packet, or drops it if the backlog is full. This never
 * waits for the sender thread.
 */
void relayd_backlog_add_packet(struct relayd_backlog *backlog, int stream,
			       const struct packet *original)
{
	struct relayd_packet *packet =
		xrealloc(NULL, sizeof(*packet) + original->size);
	struct relayd_source *source;

	*packet = (struct relayd_packet){
		.stream = stream,
		.instance = RINGTAP_STREAM_INSTANCE(original->lane,
						    original->cpu),
		.begin = original->begin,
		.end = original->end,
		.nr_events = original->nr_events,
		.size = original->size,
	};
	if (original->size)
		memcpy(packet->events, original->events, original->size);

	pthread_mutex_lock(&backlog->lock);
	source = &backlog->sources.items[stream];
	packet->lost = original->lost + source->dropped;
	packet->gap = original->gap ||
		      (source->last_dropped && source->last_dropped->gap);
	if (backlog->size &&
	    backlog->size + memory_size(packet) > BACKLOG_SIZE) {
		drop(backlog, source, packet);
		pthread_mutex_unlock(&backlog->lock);
		free(packet);
		return;
	}
	free(source->last_dropped);
	source->last_dropped = NULL;
	enqueue(backlog, packet);
	unlock_and_wake(backlog);
}

/*
 * Queues a beacon. Consecutive beacons are merged, so that they cannot fill the
 * backlog while the collector is unreachable.
 */
void relayd_backlog_add_beacon(struct relayd_backlog *backlog, u64 time)
{
	pthread_mutex_lock(&backlog->lock);
	if (!backlog->first || backlog->last->stream >= 0) {
		enqueue(backlog, xzalloc(sizeof(struct relayd_packet)));
		backlog->last->stream = -1;
	}
	backlog->last->end = time;
	unlock_and_wake(backlog);
}

void relayd_backlog_end(struct relayd_backlog *backlog)
{
	struct relayd_source *source;

	pthread_mutex_lock(&backlog->lock);
	vec_for_each(source, &backlog->sources) {
		if (source->last_dropped)
			enqueue(backlog, source->last_dropped);
		source->last_dropped = NULL;
	}
	backlog->is_ended = true;
	unlock_and_wake(backlog);
}

bool relayd_backlog_has_ended(struct relayd_backlog *backlog)
{
	bool is_ended;

	pthread_mutex_lock(&backlog->lock);
	is_ended = backlog->is_ended;
	pthread_mutex_unlock(&backlog->lock);
	return is_ended;
}

void relayd_backlog_set_unreachable(struct relayd_backlog *backlog,
				    bool is_unreachable)
{
	pthread_mutex_lock(&backlog->lock);
	backlog->report.outages += is_unreachable &&
				   !backlog->report.is_unreachable;
	backlog->report.is_unreachable = is_unreachable;
	pthread_mutex_unlock(&backlog->lock);
}

struct store_report relayd_backlog_report(struct relayd_backlog *backlog)
{
	struct store_report report;

	pthread_mutex_lock(&backlog->lock);
	report = backlog->report;
	pthread_mutex_unlock(&backlog->lock);
	return report;
}

/*
 * Updates the files and stream names in @batch. If @batch has no packets, also
 * moves the oldest queued packets into it.
 */
void relayd_backlog_take(struct relayd_backlog *backlog,
			 struct relayd_batch *batch)
{
	struct relayd_packet **tail = &batch->packets;
	struct relayd_texts texts;
	struct relayd_text *text;
	u64 size = 0, count = 0;

	pthread_mutex_lock(&backlog->lock);
	texts = backlog->texts;
	backlog->texts = (struct relayd_texts){};
	while (batch->streams.count < backlog->sources.count)
		strings_add(&batch->streams,
			    backlog->sources.items[batch->streams.count].name);

	while (!*tail && backlog->first && size < BATCH_SIZE &&
	       count++ < BATCH_PACKETS) {
		struct relayd_packet *packet = backlog->first;

		backlog->first = packet->next;
		packet->next = NULL;
		*tail = packet;
		tail = &packet->next;
		size += packet->size;
		if (packet->stream < 0)
			break;
	}
	pthread_mutex_unlock(&backlog->lock);

	vec_for_each(text, &texts)
		replace_text(&batch->texts, *text);
	free(texts.items);
}

static void free_packets(struct relayd_packet **list)
{
	while (*list) {
		struct relayd_packet *packet = *list;

		*list = packet->next;
		free(packet);
	}
}

/* Frees the packets of @batch, and counts those marked as lost as dropped. */
void relayd_backlog_release(struct relayd_backlog *backlog,
			    struct relayd_batch *batch)
{
	const struct relayd_packet *packet;

	pthread_mutex_lock(&backlog->lock);
	for (packet = batch->packets; packet; packet = packet->next) {
		backlog->size -= memory_size(packet);
		if (packet->is_lost)
			count_dropped(backlog, packet);
	}
	pthread_mutex_unlock(&backlog->lock);
	free_packets(&batch->packets);
}

void relayd_batch_free(struct relayd_batch *batch)
{
	free_texts(&batch->texts);
	strings_free(&batch->streams);
	free_packets(&batch->packets);
}

void relayd_backlog_free(struct relayd_backlog *backlog)
{
	struct relayd_source *source;

	vec_for_each(source, &backlog->sources) {
		free(source->name);
		free(source->last_dropped);
	}
	free(backlog->sources.items);
	free_texts(&backlog->texts);
	free_packets(&backlog->first);
	close_fd(&backlog->wake_fd);
	pthread_mutex_destroy(&backlog->lock);
}

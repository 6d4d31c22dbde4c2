// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/eventfd.h>

#include "transport/relayd/backlog.h"
#include "util/io.h"

/* Beyond this, new packets are dropped. */
#define BACKLOG_SIZE (16 * MIB)
/*
 * A batch is confirmed as a whole. A larger one fills a long link better, and
 * leaves more in doubt when the collector dies. Its replies must fit a socket.
 */
#define BATCH_SIZE (2 * MIB)
#define BATCH_PACKETS 512

/* Returns a negative errno. relayd_backlog_free() follows either way. */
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

/* Takes @fresh over. */
static void replace_text(struct relayd_texts *texts, struct relayd_text fresh)
{
	struct relayd_text *text;

	vec_for_each(text, texts) {
		if (!streq(text->name, fresh.name))
			continue;
		fresh.is_new = text->is_new ||
			       text->content.size != fresh.content.size ||
			       memcmp(text->content.data, fresh.content.data,
				      fresh.content.size) != 0;
		free_text(text);
		*text = fresh;
		return;
	}
	vec_push(texts, fresh);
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

/* Returns the stream's index, which it may have had before. */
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

static u64 footprint(const struct relayd_packet *packet)
{
	return sizeof(*packet) + packet->size;
}

static void enqueue(struct relayd_backlog *backlog,
		    struct relayd_packet *packet)
{
	*(backlog->first ? &backlog->last->next : &backlog->first) = packet;
	backlog->last = packet;
	backlog->size += footprint(packet);
}

static void count_dropped(struct relayd_backlog *backlog,
			  const struct relayd_packet *packet)
{
	backlog->report.dropped += packet->nr_events;
	if (packet->size)
		backlog->report.dropped_bytes +=
			sizeof(struct ringtap_packet_header) + packet->size;
}

/* Keeps only the figures, for the stream's next packet or for its end. */
static void drop(struct relayd_backlog *backlog, struct relayd_source *source,
		 const struct relayd_packet *packet)
{
	count_dropped(backlog, packet);
	source->dropped += packet->nr_events;
	source->latest = source->latest ?: xzalloc(sizeof(*source->latest));
	*source->latest = (struct relayd_packet){
		.stream = packet->stream,
		.instance = packet->instance,
		.begin = packet->end,
		.end = packet->end,
		.lost = packet->lost + packet->nr_events,
		.gap = packet->gap,
	};
}

/* Never waits for the sender. */
void relayd_backlog_add_packet(struct relayd_backlog *backlog, int stream,
			       const struct packet *given)
{
	struct relayd_packet *packet = xrealloc(NULL,
						sizeof(*packet) + given->size);
	struct relayd_source *source;

	*packet = (struct relayd_packet){
		.stream = stream,
		.instance = RINGTAP_STREAM_INSTANCE(given->lane, given->cpu),
		.begin = given->begin,
		.end = given->end,
		.nr_events = given->nr_events,
		.size = given->size,
	};
	if (given->size)
		memcpy(packet->events, given->events, given->size);

	pthread_mutex_lock(&backlog->lock);
	source = &backlog->sources.items[stream];
	packet->lost = given->lost + source->dropped;
	packet->gap = given->gap || (source->latest && source->latest->gap);
	if (backlog->size && backlog->size + footprint(packet) > BACKLOG_SIZE) {
		drop(backlog, source, packet);
		pthread_mutex_unlock(&backlog->lock);
		free(packet);
		return;
	}
	free(source->latest);
	source->latest = NULL;
	enqueue(backlog, packet);
	unlock_and_wake(backlog);
}

/* Two in a row become one, so there are no more of them than packets. */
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
		if (source->latest)
			enqueue(backlog, source->latest);
		source->latest = NULL;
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

void relayd_backlog_set_cut_off(struct relayd_backlog *backlog, bool is_cut_off)
{
	pthread_mutex_lock(&backlog->lock);
	backlog->report.outages += is_cut_off && !backlog->report.is_cut_off;
	backlog->report.is_cut_off = is_cut_off;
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

/* Brings the files up to date, and takes packets if @batch has none. */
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

/* Lets go of the batch's packets. */
void relayd_backlog_settle(struct relayd_backlog *backlog,
			   struct relayd_batch *batch)
{
	const struct relayd_packet *packet;

	pthread_mutex_lock(&backlog->lock);
	for (packet = batch->packets; packet; packet = packet->next) {
		backlog->size -= footprint(packet);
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
		free(source->latest);
	}
	free(backlog->sources.items);
	free_texts(&backlog->texts);
	free_packets(&backlog->first);
	close_fd(&backlog->wake_fd);
	pthread_mutex_destroy(&backlog->lock);
}

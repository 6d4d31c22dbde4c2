/* SPDX-License-Identifier: GPL-2.0-only */
/* What waits to be sent to a collector. Any thread may add to it. */
#ifndef RINGTAP_TRANSPORT_RELAYD_BACKLOG_H
#define RINGTAP_TRANSPORT_RELAYD_BACKLOG_H

#include <pthread.h>

#include "transport/store.h"

/**
 * struct relayd_packet - a copy of a packet, or a beacon
 * @next: the one after it
 * @stream: the index of its stream; negative for a beacon, which has only @end
 * @instance: its stream's instance id
 * @begin: what the first event's time counts from
 * @end: no event is later
 * @lost: running total of the stream's events that were lost or dropped before
 * @gap: an unknown count was lost since the stream's last packet
 * @is_lost: set by the sender if it did not arrive, or may not have
 * @nr_events: how many it holds
 * @size: of @events; 0 if the packet only has figures
 * @events: the encoded events
 */
struct relayd_packet {
	struct relayd_packet *next;
	int stream;
	u64 instance;
	u64 begin;
	u64 end;
	u64 lost;
	bool gap;
	bool is_lost;
	u32 nr_events;
	size_t size;
	u8 events[];
};

/* @is_new: the collector lacks this content. */
struct relayd_text {
	char *name;
	struct buf content;
	bool is_new;
};

struct relayd_texts {
	struct relayd_text *items;
	size_t count;
};

/**
 * struct relayd_batch - what the sender has in hand
 * @texts: the newest content of every file; these stay from batch to batch
 * @streams: the name of every stream, by index; likewise
 * @packets: the oldest ones. A beacon can only be the last.
 */
struct relayd_batch {
	struct relayd_texts texts;
	struct strings streams;
	struct relayd_packet *packets;
};

/* @latest has the figures of the last packet, if that was dropped. */
struct relayd_source {
	char *name;
	u64 dropped;
	struct relayd_packet *latest;
};

/**
 * struct relayd_backlog - all but @wake_fd is under @lock, which no I/O holds
 * @lock: see above
 * @wake_fd: an eventfd, written when there is something new
 * @texts: files that the sender has not taken
 * @sources: the streams, by index
 * @first: the oldest packet that the sender has not taken
 * @last: the newest
 * @size: of those, and of the ones in the sender's hand
 * @is_ended: nothing more will come
 * @report: for the store's user
 */
struct relayd_backlog {
	pthread_mutex_t lock;
	int wake_fd;
	struct relayd_texts texts;
	VEC(struct relayd_source) sources;
	struct relayd_packet *first;
	struct relayd_packet *last;
	u64 size;
	bool is_ended;
	struct store_report report;
};

int relayd_backlog_init(struct relayd_backlog *backlog);
void relayd_backlog_free(struct relayd_backlog *backlog);
void relayd_backlog_add_text(struct relayd_backlog *backlog, const char *name,
			     const struct buf *content);
int relayd_backlog_add_stream(struct relayd_backlog *backlog, const char *name);
void relayd_backlog_add_packet(struct relayd_backlog *backlog, int stream,
			       const struct packet *packet);
void relayd_backlog_add_beacon(struct relayd_backlog *backlog, u64 time);
void relayd_backlog_end(struct relayd_backlog *backlog);
bool relayd_backlog_has_ended(struct relayd_backlog *backlog);
void relayd_backlog_set_cut_off(struct relayd_backlog *backlog,
				bool is_cut_off);
struct store_report relayd_backlog_report(struct relayd_backlog *backlog);

/* For the sender. */
void relayd_backlog_take(struct relayd_backlog *backlog,
			 struct relayd_batch *batch);
void relayd_backlog_settle(struct relayd_backlog *backlog,
			   struct relayd_batch *batch);
void relayd_batch_free(struct relayd_batch *batch);

#endif /* RINGTAP_TRANSPORT_RELAYD_BACKLOG_H */

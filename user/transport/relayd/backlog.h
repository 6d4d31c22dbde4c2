/* SPDX-License-Identifier: GPL-2.0-only */
/* The queue of data for a collector. Any thread may add to it. */
#ifndef RINGTAP_TRANSPORT_RELAYD_BACKLOG_H
#define RINGTAP_TRANSPORT_RELAYD_BACKLOG_H

#include <pthread.h>

#include "transport/store.h"

/**
 * struct relayd_packet - a queued copy of a packet, or a beacon
 * @next: the next entry in the queue
 * @stream: the index of the stream, or -1 for a beacon
 * @instance: the stream's CTF instance id
 * @begin: the base for the first event's timestamp
 * @end: the end time; no event is later
 * @lost: the total of the stream's events lost or dropped before this packet
 * @gap: an unknown number of events was lost since the stream's last packet
 * @is_lost: set by the sender if the packet's delivery is not confirmed
 * @nr_events: the number of events
 * @size: the size of @events; 0 if the packet only reports times and losses
 * @events: the encoded events
 *
 * A beacon tells live viewers that no more events before @end will arrive. It
 * uses only @next, @stream and @end.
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

/*
 * A file that is not a stream: the metadata, or a file of side data. @is_new is
 * set until this content has been sent to the collector.
 */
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
 * struct relayd_batch - the data that the sender has taken from the backlog
 * @texts: the latest content of every file; kept from batch to batch
 * @streams: the name of every stream, by index; kept from batch to batch
 * @packets: the packets to send, oldest first. Only the last can be a beacon.
 */
struct relayd_batch {
	struct relayd_texts texts;
	struct strings streams;
	struct relayd_packet *packets;
};

/*
 * The backlog's state for one stream. @dropped is the total of dropped events.
 * If the stream's latest packet was dropped, @last_dropped holds its time and
 * loss counts; otherwise it is NULL.
 */
struct relayd_source {
	char *name;
	u64 dropped;
	struct relayd_packet *last_dropped;
};

/**
 * struct relayd_backlog - data that waits for the sender thread
 * @lock: protects all members except @wake_fd. It is never held during I/O.
 * @wake_fd: an eventfd that wakes the sender when there is work
 * @texts: the files that the sender has not taken yet
 * @sources: the streams, by index
 * @first: the oldest packet that the sender has not taken yet
 * @last: the newest packet; valid only if @first is not NULL
 * @size: the memory used by the queued packets and by the current batch
 * @is_ended: the recording has ended, so nothing more will be added
 * @report: the status that store_report() returns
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
void relayd_backlog_set_unreachable(struct relayd_backlog *backlog,
				    bool is_unreachable);
struct store_report relayd_backlog_report(struct relayd_backlog *backlog);

/* Only the sender calls these. */
void relayd_backlog_take(struct relayd_backlog *backlog,
			 struct relayd_batch *batch);
void relayd_backlog_release(struct relayd_backlog *backlog,
			    struct relayd_batch *batch);
void relayd_batch_free(struct relayd_batch *batch);

#endif /* RINGTAP_TRANSPORT_RELAYD_BACKLOG_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* What holds the files of a CTF trace: a directory, a pipe or a collector. */
#ifndef RINGTAP_TRANSPORT_STORE_H
#define RINGTAP_TRANSPORT_STORE_H

#include <sys/uio.h>

#include "model/packet.h"

struct store;

/**
 * struct store_report - how a store fares that may drop what it was given
 * @dropped: events that @append took, and that are not known to have arrived
 * @dropped_bytes: the size of their packets
 * @outages: how often the other end was lost
 * @is_cut_off: it is lost now
 */
struct store_report {
	u64 dropped;
	u64 dropped_bytes;
	unsigned int outages;
	bool is_cut_off;
};

/**
 * struct store_ops - those up to @remove_stream return a negative errno, in
 *                    silence; the others return -1 after a message
 * @put_file: replaces a whole file. Its name counts from the metadata's folder,
 *            and has at most one folder in it.
 * @open_stream: makes a file for packets, and returns a handle for it
 * @append: adds @header and the events of @packet; on failure, neither. Threads
 *          may call it at the same time with different handles.
 * @close_stream: gives the handle back
 * @remove_stream: deletes a closed one; NULL if that cannot be done
 * @start: optional. Starts the store's own thread, which has called @hook by the
 *         time this returns. Until then, what the store is given may wait. No
 *         event will be earlier than @begin. A live recording's state dump must
 *         have been given by now.
 * @idle: optional. Promises that no later packet of any stream begins before
 *        @time, in the trace's clock. No @append may be under way.
 * @flush: optional. Waits, for a bounded time, for all to arrive; what has not
 *         is then dropped. Only @report and @close may follow.
 * @report: optional; for any thread
 * @close: frees the store
 */
struct store_ops {
	int (*put_file)(struct store *store, const char *name,
			const struct buf *content);
	int (*open_stream)(struct store *store, const char *name);
	int (*append)(struct store *store, int stream,
		      const struct ringtap_packet_header *header,
		      const struct packet *packet);
	int (*close_stream)(struct store *store, int stream);
	int (*remove_stream)(struct store *store, const char *name);
	int (*start)(struct store *store, u64 begin, void (*hook)(void *),
		     void *context);
	int (*idle)(struct store *store, u64 time);
	int (*flush)(struct store *store);
	void (*report)(struct store *store, struct store_report *report);
	int (*close)(struct store *store);
};

/**
 * struct store - what every kind has
 * @ops: the kind
 * @label: what messages call the trace; the opener's
 * @domain_fd: the metadata's folder; -1 if the files are not on this machine
 */
struct store {
	const struct store_ops *ops;
	const char *label;
	int domain_fd;
};

/* The optional operations, for any store. */

static inline int store_start(struct store *store, u64 begin,
			      void (*hook)(void *), void *context)
{
	return store->ops->start ?
		       store->ops->start(store, begin, hook, context) :
		       0;
}

static inline int store_idle(struct store *store, u64 time)
{
	return store->ops->idle ? store->ops->idle(store, time) : 0;
}

static inline int store_flush(struct store *store)
{
	return store->ops->flush ? store->ops->flush(store) : 0;
}

static inline struct store_report store_report(struct store *store)
{
	struct store_report report = {};

	if (store->ops->report)
		store->ops->report(store, &report);
	return report;
}

#endif /* RINGTAP_TRANSPORT_STORE_H */

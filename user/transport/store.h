/* SPDX-License-Identifier: GPL-2.0-only */
/* A store receives a CTF trace's files: a directory, a pipe or a collector. */
#ifndef RINGTAP_TRANSPORT_STORE_H
#define RINGTAP_TRANSPORT_STORE_H

#include <sys/uio.h>

#include "model/packet.h"

struct store;

/**
 * struct store_report - the status of a store that can drop packets
 * @dropped: the number of events that &store_ops.append accepted, but that were
 *           dropped or whose delivery could not be confirmed
 * @dropped_bytes: the size of the packets that held those events
 * @outages: the number of times that the connection was lost
 * @is_unreachable: the connection is currently down
 */
struct store_report {
	u64 dropped;
	u64 dropped_bytes;
	unsigned int outages;
	bool is_unreachable;
};

/**
 * struct store_ops - the operations of a store
 * @put_file: creates or replaces a complete file. The name is relative to the
 *            directory of the metadata, and has at most one slash.
 * @open_stream: creates a file for packets, and returns a handle for it
 * @append: writes @header and the events of @packet. A failure leaves no
 *          partial packet in the trace. Threads may call it concurrently with
 *          different handles.
 * @close_stream: releases a handle
 * @remove_stream: deletes the file of a closed stream; NULL if unsupported
 * @start: optional. Starts the store's thread, and returns after that thread
 *         has called @hook. Before this call, the store may only queue data. No
 *         event may be earlier than @begin. For a live recording, append the
 *         state dump first.
 * @idle: optional. Declares that no later packet of any stream will begin
 *        before @time, in the trace's clock. No @append may be in progress.
 * @flush: optional. Waits for a limited time until all data is delivered, and
 *         drops the rest. Only @report and @close may be called afterwards.
 * @report: optional. Fills in the status. Any thread may call it.
 * @close: frees the store
 * @append_compressed: like @append, for a packet from compress_packet(); NULL if
 *                     unsupported
 *
 * On failure, @put_file to @remove_stream, and @append_compressed, return a
 * negative errno and log nothing. The other operations log an error and return
 * -1.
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
	int (*append_compressed)(struct store *store, int stream,
				 const struct buf *packed);
};

/**
 * struct store - the members that all kinds of store share
 * @ops: the operations of this kind of store
 * @label: the name of the trace in messages. The store does not copy it.
 * @domain_fd: the directory that holds the metadata, or -1 if the files are not
 *             local
 */
struct store {
	const struct store_ops *ops;
	const char *label;
	int domain_fd;
};

/* Wrappers for the optional operations. They are safe to call on any store. */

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

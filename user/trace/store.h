/* SPDX-License-Identifier: GPL-2.0-only */
/* What holds the files of a CTF trace: a directory, a pipe or a collector. */
#ifndef RINGTAP_TRACE_STORE_H
#define RINGTAP_TRACE_STORE_H

#include <sys/uio.h>

#include "trace/packet.h"

struct store;

/**
 * struct store_ops - all but @close return a negative errno, in silence
 * @put_file: replaces a whole file. Its name counts from the metadata's folder,
 *            and has at most one folder in it.
 * @open_stream: makes a file for packets, and returns a handle for it
 * @append: adds @header and the events of @packet; on failure, neither. Threads
 *          may call it at the same time with different handles.
 * @close_stream: gives the handle back
 * @remove_stream: deletes a closed one; NULL if that cannot be done
 * @close: frees the store; returns -1 after a message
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

#endif /* RINGTAP_TRACE_STORE_H */

// SPDX-License-Identifier: GPL-2.0-only
#include <sys/eventfd.h>
#include <sys/file.h>

#include "record/chunk.h"

u64 chunk_size(const struct chunk *chunk)
{
	return __atomic_load_n(&chunk->ctf.size, __ATOMIC_RELAXED);
}

static int put_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct chunk *chunk = container_of(sink, struct chunk, sink);
	int err = chunk->ctf.sink.put(&chunk->ctf.sink, packet);

	if (chunk->full_size && chunk_size(chunk) >= chunk->full_size &&
	    !__atomic_exchange_n(&chunk->is_full, true, __ATOMIC_RELAXED))
		eventfd_write(chunk->full_fd, 1);
	return err;
}

static void free_chunk(struct chunk *chunk)
{
	buf_free(&chunk->trace.texts[TEXT_STATE]);
	free(chunk);
}

/* A CPU's lanes share the size of -m. A recording can begin to use a second lane. */
static void limit_streams(struct chunk *chunk)
{
	const struct session *session = chunk->session;
	unsigned int nr_lanes = lanes_have_direct_buffers(&session->lanes) +
				lanes_use_ring(&session->lanes);

	__atomic_store_n(&chunk->ctf.stream_limit,
			 session->options->max_cpu_size / (nr_lanes ?: 1),
			 __ATOMIC_RELAXED);
}

/*
 * Takes ownership of @store, and writes the metadata and side data known so
 * far. Returns NULL on failure, or if @store is NULL.
 */
struct chunk *chunk_open(struct session *session, struct store *store)
{
	struct chunk *chunk = xzalloc(sizeof(*chunk));
	struct ctf_totals unused = {};

	chunk->sink.put = put_packet;
	chunk->session = session;
	chunk->trace = session->trace;
	chunk->trace.texts[TEXT_STATE] = (struct buf){};
	buf_puts(&chunk->trace.texts[TEXT_STATE],
		 buf_text(&session->trace.texts[TEXT_STATE]));
	chunk->trace.ends_early = true;
	trace_new_uuid(&chunk->trace);
	if (ctf_sink_open(&chunk->ctf, store, &chunk->trace) ||
	    ctf_sink_describe(&chunk->ctf)) {
		ctf_sink_close(&chunk->ctf, &unused);
		free_chunk(chunk);
		return NULL;
	}

	limit_streams(chunk);
	/* The lock stops `ringtap repair` from touching a trace in use. */
	if (store->domain_fd >= 0)
		flock(store->domain_fd, LOCK_EX | LOCK_NB);
	return chunk;
}

/*
 * Refreshes the chunk's copy of the session's trace. Reader threads are using
 * the copy, so write only the members that can have changed.
 */
static void update_view(struct chunk *chunk)
{
	const struct trace *trace = &chunk->session->trace;
	size_t i;

	chunk->trace.nr_cpus = trace->nr_cpus;
	chunk->trace.schema.classes = trace->schema.classes;
	chunk->trace.schema.tags = trace->schema.tags;
	for (i = 0; i < NR_TRACE_TEXTS; i++)
		if (i != TEXT_STATE)
			chunk->trace.texts[i] = trace->texts[i];
}

/* Adds the session's new event classes to the chunk's metadata. */
int chunk_declare(struct chunk *chunk)
{
	update_view(chunk);
	limit_streams(chunk);
	return ctf_sink_declare(&chunk->ctf);
}

/*
 * Finishes and frees @chunk, and adds its counts to @totals. @is_complete means
 * that the chunk has received every packet. A failure does not stop the later
 * steps, so that as much as possible of the trace is readable.
 */
int chunk_close(struct chunk *chunk, bool is_complete,
		struct ctf_totals *totals)
{
	int err;

	update_view(chunk);
	chunk->trace.ends_early = !is_complete;
	err = ctf_sink_describe(&chunk->ctf);
	err |= ctf_sink_close(&chunk->ctf, totals);
	free_chunk(chunk);
	return err;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the events of one or more traces in time order. Losses are items in the
 * same sequence. Fields have the kernel's names and values, whatever names the
 * trace was stored with. For example:
 *
 *	struct event_reader reader = {};
 *	const struct event *event;
 *	struct field_key next_pid;
 *
 *	event_reader_add_input(&reader, input);
 *	next_pid = event_reader_key(&reader, "sched:sched_switch", "next_pid");
 *	while ((event = event_reader_next(&reader))) {
 *		if (event_is_loss(event))
 *			forget_state(event->cpu);
 *		else if (event_has(event, next_pid))
 *			count_switch(event_number(event, next_pid));
 *	}
 *	err = reader.error;
 *	event_reader_free(&reader);
 */
#ifndef RINGTAP_MODEL_EVENT_READER_H
#define RINGTAP_MODEL_EVENT_READER_H

#include "model/event.h"
#include "model/field_cache.h"
#include "model/input.h"

struct event_stream;
struct trace_lookup;

/**
 * struct event_reader - merges the events of several streams by time
 * @task_names: The caller may set this before it adds a stream. It replaces the
 *              names that are stored in the traces.
 * @is_selected: The caller may set this before it adds a stream; see below.
 * @error: -1 once reading has failed, and otherwise 0
 * @streams: the streams, each with its next event
 * @traces: the field cache and the task names of each trace
 * @queries: the fields that the caller has made keys for
 * @heap: the streams that have an event, as a heap with the earliest first
 * @heap_size: the number of streams in @heap
 * @is_filled: @heap has every stream that has an event
 * @is_consumed: the caller has taken the first event in @heap
 * @batch_stream: the stream of that event, if its next event needs no more than a
 *                step in its batch; otherwise NULL
 * @second_key: with @batch_stream, the earliest time in the other streams
 * @has_inputs: the reader reads entire inputs, and ends their progress display
 * @loss: the item that was returned for the latest loss
 *
 * Initialize the structure with zeros, and do not move it after the first call.
 *
 * @is_selected has a flag for each class id. With it, the reader is several times
 * as fast, and differs in these ways:
 *
 * - It returns only the events of the flagged classes.
 * - It returns a loss at the time when the loss begins, and not when it ends. So
 *   the caller knows of it while it reads what the other CPUs did meanwhile.
 * - Records are borrowed. They have no RECORD_TYPE and no encoded form, and
 *   event_reader_take_record() must not be called.
 */
struct event_reader {
	const struct task_names *task_names;
	const bool *is_selected;
	int error;

	VEC(struct event_stream *) streams;
	VEC(struct trace_lookup *) traces;
	struct field_queries queries;
	struct event_stream **heap;
	size_t heap_size;
	bool is_filled;
	bool is_consumed;
	struct event_stream *batch_stream;
	u64 second_key;
	bool has_inputs;
	struct event loss;
};

void event_reader_add_input(struct event_reader *reader, struct input *input);
void event_reader_add_stream(struct event_reader *reader,
			     const struct trace *trace,
			     struct packet_source *source);
void event_reader_set_packet(struct event_reader *reader,
			     const struct trace *trace, u32 instance,
			     const struct packet *packet);
void event_reader_refill(struct event_reader *reader);
struct field_key event_reader_key(struct event_reader *reader,
				  const char *events, const char *field);

const struct event *event_reader_next(struct event_reader *reader);
const struct event *event_reader_next_event(struct event_reader *reader);
const struct event *event_reader_peek(struct event_reader *reader);
const struct event *event_reader_peek_instance(struct event_reader *reader,
					       u32 instance);
bool event_reader_is_at_packet_start(const struct event *event);
void event_reader_skip(struct event_reader *reader, const struct event *event);
void event_reader_take_record(struct event_reader *reader, struct buf *record);
bool event_reader_has_more(const struct event_reader *reader, u32 instance);
u64 event_reader_end_ticks(const struct event_reader *reader);
void event_reader_span(const struct event_reader *reader, u64 *first,
		       u64 *last);
void event_reader_remove_streams(struct event_reader *reader);
void event_reader_free(struct event_reader *reader);

#endif /* RINGTAP_MODEL_EVENT_READER_H */

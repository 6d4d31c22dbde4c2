// SPDX-License-Identifier: GPL-2.0-only
/* This code runs in a child process, whose exit frees its memory. */
#include <stdio.h>

#include "buffer/spool.h"
#include "format/babeltrace/classes.h"
#include "format/babeltrace/decoder.h"
#include "format/babeltrace/record.h"
#include "format/babeltrace/tasks.h"
#include "transport/ctf_files.h"

/**
 * struct decoded_class - how to decode the events of one class
 * @layout: their records
 * @keys: what they say about tasks
 * @starts_call: they enter a system call that a bare exit ends
 * @is_bare_exit: they end a system call, and do not say which
 * @nr_dropped: the number of events that were past a limit
 */
struct decoded_class {
	struct layout layout;
	struct task_keys keys;
	bool starts_call;
	bool is_bare_exit;
	u64 nr_dropped;
};

/* The system call that a thread is in. Old versions of LTTng have bare exits. */
struct open_call {
	const struct layout *entry;
	u64 number;
};

/**
 * struct decoded_trace - one trace that is being read
 * @tracer: its origin
 * @known: a &struct decoded_class for each class that has had an event
 * @nr_streams: the number of its streams that have begun and not ended
 */
struct decoded_trace {
	struct tracer tracer;
	struct map known;
	size_t nr_streams;
};

/**
 * struct decoded_stream - one stream of a trace
 * @trace: that trace
 * @has_switches: it can have sched_switch, so a loss can hide a change of task
 * @before: the loss before its next packet
 * @after: the loss at the end of that packet
 */
struct decoded_stream {
	struct decoded_trace *trace;
	bool has_switches;
	struct loss before;
	struct loss after;
};

/**
 * struct decoder - the state of the pass
 * @handler: receives the messages
 * @result: what is found
 * @first_trace: the trace that gives the clock and the machine
 * @next_gap: the index of the first of &decoding.gaps that is not marked yet
 * @classes: the formats
 * @traces: a &struct decoded_trace for each of the library's traces
 * @calls: a &struct open_call for each call_key()
 * @record: the latest record
 * @uname: TEXT_UNAME
 * @warnings: DECODED_WARNINGS
 * @store: receives the records
 * @tasks: what each CPU is running
 */
struct decoder {
	struct graph_handler handler;
	struct decoding *result;
	const bt_trace *first_trace;
	size_t next_gap;
	struct classes classes;
	struct map traces;
	struct map calls;
	struct buf record;
	struct buf uname;
	struct buf warnings;
	struct store store;
	struct followed_tasks tasks;
};

static int fail_to_store(const struct decoder *decoder)
{
	return child_fail(
		"cannot write the events of %s to a temporary file in %s (TMPDIR chooses the folder): %s",
		decoder->result->path, temporary_folder(),
		strerror(-decoder->store.error));
}

static void add_loss(struct decoder *decoder, u32 cpu, struct loss loss,
		     bool hides_switches)
{
	if (!is_loss(loss))
		return;
	store_add_loss(&decoder->store, cpu, loss);
	map_clear(&decoder->calls, free);
	if (hides_switches)
		tasks_forget(&decoder->tasks, cpu);
}

static void mark_gaps_before(struct decoder *decoder, u64 time)
{
	const struct gaps *gaps = decoder->result->gaps;

	while (gaps && decoder->next_gap < gaps->count &&
	       gaps->items[decoder->next_gap].time < time) {
		const struct gap *gap = &gaps->items[decoder->next_gap++];

		store_add_damage(&decoder->store, gap->cpu, gap->damage);
		add_loss(decoder, gap->cpu, (struct loss){ .gap = true }, true);
	}
}

static void find_call_role(struct decoded_class *decoded)
{
	const struct layout *layout = &decoded->layout;

	if (!strstr(layout->system, "syscalls") || !layout->slots.count ||
	    layout->tracer->kind == TRACER_RINGTAP ||
	    !layout->tracer->is_kernel ||
	    !tracer_declares(layout->tracer, "exit_syscall"))
		return;
	decoded->is_bare_exit = streq(layout->name, "sys_exit") &&
				!layout->slots.items->class;
	/* exit() and exit_group() do not return. */
	decoded->starts_call = starts_with(layout->name, "sys_enter") &&
			       !starts_with(layout->name, "sys_enter_exit");
}

/* With @entry, the events are bare exits, and are named after that call. */
static struct decoded_class *find_class(struct decoder *decoder,
					struct decoded_trace *trace,
					const bt_event_class *class,
					const struct layout *entry)
{
	const void *key[] = { class, entry };
	struct decoded_class *decoded = map_find(&trace->known, key,
						 sizeof(key));
	char *name;

	if (likely(decoded))
		return decoded;
	name = entry ? xasprintf("exit_syscall_%s",
				 entry->name + strlen("sys_enter_")) :
		       xstrdup(bt_event_class_get_name(class) ?: "");
	decoded = xzalloc(sizeof(*decoded));
	decoded->layout.tracer = &trace->tracer;
	classes_add(&decoder->classes, &decoded->layout, class, name);
	task_keys_init(&decoded->keys, &decoded->layout, name);
	find_call_role(decoded);
	map_add(&trace->known, key, sizeof(key), decoded);
	free(name);
	return decoded;
}

/* Returns the event's thread, or a negative number for the CPU's unknown one. */
static s64 call_key(const struct decoder *decoder, u32 cpu,
		    const struct layout *layout,
		    const struct event_fields *fields)
{
	const struct cpu_task *now = &decoder->tasks.cpus[cpu];

	if (layout->common[COMMON_TID].class)
		return (s64)slot_read_number(&layout->common[COMMON_TID],
					     fields);
	return now->is_known ? now->tid : -1 - (s64)cpu;
}

static struct open_call *take_call(struct decoder *decoder, s64 key)
{
	return map_remove(&decoder->calls, &key, sizeof(key));
}

static void put_call(struct decoder *decoder, s64 key, struct open_call *call)
{
	free(take_call(decoder, key));
	map_add(&decoder->calls, &key, sizeof(key), call);
}

/* Notes the call that the latest record starts, or the thread that it reveals. */
static void follow_calls(struct decoder *decoder, u32 cpu,
			 const struct decoded_class *decoded,
			 const struct event_fields *fields)
{
	struct open_call *call;

	if (decoded->starts_call) {
		call = xzalloc(sizeof(*call));
		call->entry = decoded->layout.first;
		call->number = record_number(&decoder->record,
					     decoded->layout.slots.items);
		put_call(decoder,
			 call_key(decoder, cpu, &decoded->layout, fields),
			 call);
	} else if (decoded->keys.role == ROLE_SWITCH ||
		   decoded->keys.role == ROLE_EXEC) {
		call = take_call(decoder, -1 - (s64)cpu);
		if (call)
			put_call(decoder,
				 load_u32(decoder->record.data + RECORD_TID),
				 call);
	}
}

static void put_common(struct buf *record, const struct layout *layout,
		       const struct event_fields *fields)
{
	const struct slot *common = layout->common;

	if (common[COMMON_FLAGS].class)
		record->data[RECORD_FLAGS] =
			(char)slot_read_number(&common[COMMON_FLAGS], fields);
	if (common[COMMON_PREEMPT_COUNT].class)
		record->data[RECORD_PREEMPT_COUNT] = (char)slot_read_number(
			&common[COMMON_PREEMPT_COUNT], fields);
	if (common[COMMON_TID].class)
		store_u32(record->data + RECORD_TID,
			  slot_read_number(&common[COMMON_TID], fields));
}

/* Makes the record of @event. Returns its class, or NULL if it is past a limit. */
static struct decoded_class *make_record(struct decoder *decoder, u32 cpu,
					 struct decoded_class *decoded,
					 const bt_event *event,
					 const struct event_fields *fields)
{
	struct open_call *call __autofree = NULL;

	if (decoded->is_bare_exit)
		call = take_call(decoder, call_key(decoder, cpu,
						   &decoded->layout, fields));
	if (call && starts_with(call->entry->name, "sys_enter_"))
		decoded = find_class(decoder,
				     container_of(decoded->layout.tracer,
						  struct decoded_trace, tracer),
				     bt_event_borrow_class_const(event),
				     call->entry);
	if (!decoded->layout.id ||
	    !record_make(&decoder->record, &decoded->layout, fields)) {
		decoded->nr_dropped++;
		return NULL;
	}
	if (decoded->is_bare_exit)
		record_set_number(&decoder->record, decoded->layout.slots.items,
				  call ? call->number : ~0ull);
	put_common(&decoder->record, &decoded->layout, fields);
	return decoded;
}

static int take_event(struct decoder *decoder, const struct graph_stream *place,
		      const bt_event *event)
{
	const struct decoded_stream *stream = place->data;
	struct decoded_class *decoded =
		find_class(decoder, stream->trace,
			   bt_event_borrow_class_const(event), NULL);
	const struct slot *own_cpu = &decoded->layout.common[COMMON_CPU];
	struct decoding *result = decoder->result;
	struct event_fields fields;
	u64 cpu = place->cpu;

	event_fields_borrow(&fields, event);
	if (own_cpu->scope == SCOPE_STREAM_CONTEXT)
		cpu = slot_read_number(own_cpu, &fields);
	if (cpu >= MAX_CPUS)
		return child_refuse(
			"an event is of CPU %llu, and the limit is %u CPUs",
			cpu, MAX_CPUS);
	mark_gaps_before(decoder, place->time);
	result->begin = result->begin ?: place->time;

	decoded = make_record(decoder, cpu, decoded, event, &fields);
	if (!decoded) {
		store_add_loss(&decoder->store, cpu, (struct loss){ 1 });
		return 0;
	}
	tasks_follow(&decoder->tasks, cpu, &decoded->layout, &decoded->keys,
		     &decoder->record);
	follow_calls(decoder, cpu, decoded, &fields);
	store_add_record(&decoder->store, cpu, place->time, &decoder->record);
	result->max_record = max_u64(result->max_record, decoder->record.size);
	/* The library does not say how far it is, and an event is about this large. */
	child_advance(decoder->record.size);
	return 0;
}

static void describe_first_trace(struct decoder *decoder,
				 const struct tracer *tracer,
				 const struct trace_clock *clock)
{
	struct decoding *result = decoder->result;

	snprintf(result->tracer, sizeof(result->tracer), "%s",
		 tracer_name(tracer));
	result->clock = *clock;
	result->long_size = tracer_long_size(tracer);
	decoder->classes.long_size = result->long_size;
	tracer_print_uname(tracer, &decoder->uname);
	if (tracer->kind == TRACER_RINGTAP)
		buf_printf(
			&decoder->warnings,
			"%s has lost its hidden folder " SIDE_DATA_FOLDER
			", so it is read as another tracer's trace, without symbols and the kernel's print formats\n",
			result->path);
}

static bool is_same_boot(const struct trace_clock *a,
			 const struct trace_clock *b)
{
	if (*a->uuid || *b->uuid)
		return streq(a->uuid, b->uuid);
	return a->epoch_ns && a->epoch_ns == b->epoch_ns;
}

static struct decoded_trace *find_trace(struct decoder *decoder,
					const bt_trace *source)
{
	struct decoded_trace *trace = map_find(&decoder->traces, &source,
					       sizeof(source));

	if (!trace) {
		trace = xzalloc(sizeof(*trace));
		tracer_identify(&trace->tracer, source);
		map_add(&decoder->traces, &source, sizeof(source), trace);
	}
	return trace;
}

static int begin_stream(struct decoder *decoder, struct graph_stream *place,
			const bt_stream *source)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(source);
	const struct trace_clock *first = &decoder->result->clock;
	struct decoded_stream *stream = xzalloc(sizeof(*stream));
	struct decoded_trace *trace =
		find_trace(decoder, bt_stream_borrow_trace_const(source));
	struct trace_clock clock;
	bool is_first;

	place->data = stream;
	stream->trace = trace;
	trace->nr_streams++;
	stream->has_switches = stream_declares(class, "*sched_switch");
	tracer_read_clock(&trace->tracer, class, &clock);
	if (!decoder->first_trace) {
		decoder->first_trace = trace->tracer.trace;
		/* No later trace may get the same address. */
		bt_trace_get_ref(decoder->first_trace);
		describe_first_trace(decoder, &trace->tracer, &clock);
	}
	/* A cut packet is a trace of its own, with a copy of another's metadata. */
	is_first = place->is_cut || trace->tracer.trace == decoder->first_trace;
	if (streq(clock.name, first->name) &&
	    (is_first || is_same_boot(&clock, first)))
		return 0;
	return child_fail(
		"%s has traces whose clocks are not known to be the same; name each trace's own folder",
		decoder->result->path);
}

/*
 * The library reports discarded events before the packet that counts them. LTTng
 * counts when it closes a packet, so there the loss is at the packet's end.
 */
static void take_discarded(struct decoded_stream *stream,
			   const bt_message *message)
{
	uint64_t count;
	bool is_counted = bt_message_discarded_events_get_count(message,
								&count) ==
			  BT_PROPERTY_AVAILABILITY_AVAILABLE;

	/* A counter that has gone down gives a difference of about 2^64. */
	if (!is_counted || (s64)count < 0)
		stream->before.gap = true;
	else if (stream->trace->tracer.kind == TRACER_LTTNG)
		stream->after.count += count;
	else
		stream->before.count += count;
}

static int pass_packet_edge(struct decoder *decoder,
			    const struct graph_stream *place, struct loss *loss)
{
	const struct decoded_stream *stream = place->data;

	add_loss(decoder, place->cpu, *loss, stream->has_switches);
	*loss = (struct loss){};
	decoder->result->nr_cpus = max_u64(decoder->result->nr_cpus,
					   place->cpu + 1);
	return decoder->store.error ? fail_to_store(decoder) : 0;
}

static int take_message(struct graph_handler *handler,
			struct graph_stream *place, const bt_message *message)
{
	struct decoder *decoder = container_of(handler, struct decoder,
					       handler);
	struct decoded_stream *stream = place->data;

	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return take_event(decoder, place,
				  bt_message_event_borrow_event_const(message));
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return begin_stream(
			decoder, place,
			bt_message_stream_beginning_borrow_stream_const(
				message));
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return pass_packet_edge(decoder, place, &stream->before);
	case BT_MESSAGE_TYPE_PACKET_END:
		return pass_packet_edge(decoder, place, &stream->after);
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		/* A cut packet has none before it to compare its counter with. */
		if (!place->is_cut)
			take_discarded(stream, message);
		return 0;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		stream->before.gap = true;
		return 0;
	default:
		return 0;
	}
}

static void end_class(struct decoder *decoder, struct decoded_class *decoded)
{
	if (decoded->nr_dropped)
		buf_printf(
			&decoder->warnings,
			"%llu events %s:%s are marked as lost: the limits are %u bytes and %u fields in an event, and %u kinds of event\n",
			decoded->nr_dropped, decoded->layout.system,
			decoded->layout.name, MAX_MADE_RECORD, MAX_SLOTS,
			RINGTAP_EXTENDED_ID - 1);
	if (decoded->layout.first == &decoded->layout)
		return;
	layout_clear(&decoded->layout);
	free(decoded);
}

static void end_stream(struct graph_handler *handler,
		       struct graph_stream *place)
{
	struct decoder *decoder = container_of(handler, struct decoder,
					       handler);
	struct decoded_stream *stream __autofree = place->data;
	struct decoded_trace *trace = stream->trace;
	struct decoded_class *decoded;

	if (--trace->nr_streams)
		return;
	while ((decoded = map_remove_oldest(&trace->known)))
		end_class(decoder, decoded);
	free(map_remove(&decoder->traces, &trace->tracer.trace,
			sizeof(trace->tracer.trace)));
}

static void warn_of_unknown_threads(struct decoder *decoder)
{
	if (decoder->tasks.nr_unknown)
		buf_printf(
			&decoder->warnings,
			"%llu events of %s get the thread id %d: they have no tid or vtid context, and no sched_switch shows their thread\n",
			decoder->tasks.nr_unknown, decoder->result->path,
			UNKNOWN_TID);
}

static int finish(struct decoder *decoder)
{
	struct decoding *result = decoder->result;
	struct buf cmdlines __autobuf = {};
	const struct buf *texts[NR_DECODED_TEXTS] = {
		[DECODED_FORMATS] = &decoder->classes.formats,
		[DECODED_WARNINGS] = &decoder->warnings,
		[DECODED_UNAME] = &decoder->uname,
		[DECODED_CMDLINES] = &cmdlines,
		[DECODED_STATE] = &decoder->tasks.state,
	};
	u32 i;

	mark_gaps_before(decoder, END_OF_TRACE);
	store_flush(&decoder->store);
	for (i = result->nr_cpus; i < MAX_CPUS; i++)
		if (result->chains[i].offset)
			result->nr_cpus = i + 1;
	warn_of_unknown_threads(decoder);
	task_names_print(&decoder->tasks.names, &cmdlines);
	for (i = 0; i < NR_DECODED_TEXTS; i++)
		result->texts[i] = store_add_text(&decoder->store, texts[i]);
	return decoder->store.error ? fail_to_store(decoder) : 0;
}

int decode_traces(void *decoding)
{
	struct decoder *decoder = xzalloc(sizeof(*decoder));
	struct decoding *result = decoding;

	/* Each part of a salvaged stream has been checked, but not their order. */
	decoder->handler = (struct graph_handler){ take_message, end_stream,
						   result->gaps };
	decoder->result = result;
	decoder->store.fd = result->fd;
	decoder->store.chains = result->chains;
	decoder->tasks.store = &decoder->store;
	return graph_read(result->folders, &decoder->handler) ?:
								finish(decoder);
}

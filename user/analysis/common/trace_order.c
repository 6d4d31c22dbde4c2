// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/common/trace_order.h"
#include "model/event_reader.h"
#include "model/uname.h"
#include "util/log.h"
#include "util/sort.h"

/*
 * Within one boot, the wall-clock time at tick 0 moves only if the date is set
 * or the machine is suspended.
 */
#define MAX_EPOCH_CHANGE (10 * NS_PER_S)

/* Fails unless all streams of @input have one clock, which measures time. */
int check_clocks(const char *path, const struct input *input)
{
	const struct trace_clock *first = NULL;
	struct packet_source **stream;

	vec_for_each(stream, &input->streams) {
		const struct trace_clock *clock =
			trace_clock_of(&input->trace, (*stream)->instance);

		if (!(*stream)->size)
			continue;
		first = first ?: clock;
		if (!clock->frequency)
			return fail(
				"%s has the %s clock, which does not measure time; record with -C mono",
				path, clock->name);
		if (!streq(clock->name, first->name))
			return fail(
				"the instances of %s have the clocks %s and %s, which cannot be compared",
				path, first->name, clock->name);
	}
	return 0;
}

static struct input *open_silently(const struct trace_start *start,
				   const struct query *query,
				   open_trace_fn *open)
{
	const struct input_options options = { .salvage = query->salvage,
					       .is_silent = true };

	return open(start->path, &options);
}

static int read_start(struct trace_start *start, struct strings *unames,
		      const struct query *query, open_trace_fn *open)
{
	struct input *input = open_silently(start, query, open);
	struct event_reader reader = {};
	const struct event *event;
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	event = event_reader_next_event(&reader);
	start->first_event = event ? event_time(event) : END_OF_TRACE;
	start->cpu = event ? event->cpu : 0;
	strings_add(unames, buf_text(&input->trace.texts[TEXT_UNAME]));
	start->clock = input->trace.clock;
	err = reader.error;
	event_reader_free(&reader);
	input->close(input);
	return err;
}

/* Compares the trace at @index with the first one. */
static int check_same_boot(const struct trace_start *starts,
			   const struct strings *unames, size_t index)
{
	const struct trace_start *a = &starts[0], *b = &starts[index];
	u64 earlier = min_u64(a->clock.epoch_ns, b->clock.epoch_ns);
	u64 later = max_u64(a->clock.epoch_ns, b->clock.epoch_ns);
	const char *difference = NULL;

	if (uname_compare(unames->items[0], unames->items[index]) !=
		    UNAME_MATCHES &&
	    !streq(unames->items[0], unames->items[index]))
		difference = "are from different machines or kernels";
	else if (!streq(a->clock.name, b->clock.name) ||
		 a->clock.show_date != b->clock.show_date)
		difference = "have different clocks";
	else if (earlier && later - earlier > MAX_EPOCH_CHANGE)
		difference =
			"are from different boots, or the date was set between them";
	return difference ? fail("%s and %s %s; analyze them one at a time",
				 a->path, b->path, difference) :
			    0;
}

static int by_first_event(const void *left, const void *right)
{
	const struct trace_start *a = left, *b = right;

	return compare_u64(a->first_event, b->first_event);
}

/*
 * Returns the traces of @query in time order, or NULL after a message. One more
 * element follows them, which has no first event. The caller frees the array.
 */
struct trace_start *order_traces(const struct query *query, open_trace_fn *open)
{
	size_t count = query->paths.count, i;
	struct trace_start *starts = xzalloc((count + 1) * sizeof(*starts));
	struct strings unames = {};
	int err = 0;

	for (i = 0; i < count && !err; i++) {
		starts[i].path = query->paths.items[i];
		if (count > 1)
			err = read_start(&starts[i], &unames, query, open) ?:
				      check_same_boot(starts, &unames, i);
	}
	strings_free(&unames);
	if (err) {
		free(starts);
		return NULL;
	}
	qsort(starts, count, sizeof(*starts), by_first_event);
	starts[count].first_event = END_OF_TRACE;
	return starts;
}

static bool has_event_at(const struct trace *trace,
			 struct packet_source *stream, u64 time)
{
	const struct trace_clock *clock = trace_clock_of(trace,
							 stream->instance);
	struct event_reader reader = {};
	const struct event *event = NULL;
	struct packet packet;
	bool is_found;

	while (!event && stream->next(stream, &packet) > 0) {
		if (trace_shown_time(clock, packet.end) < time)
			continue;
		event_reader_set_packet(&reader, trace, stream->instance,
					&packet);
		do {
			event = event_reader_next(&reader);
		} while (event && event_time(event) < time);
	}
	is_found = event && event_time(event) == time;
	event_reader_free(&reader);
	return is_found;
}

/*
 * Tells apart two kinds of overlap between @start and the trace after it. Two
 * snapshots both have the events of that time. Two chunks divide them, because a
 * rotation cuts each CPU at another moment, so this returns false for those.
 */
bool has_first_event_of_next(const struct trace_start *start,
			     const struct query *query, open_trace_fn *open)
{
	struct input *input = open_silently(start, query, open);
	const struct trace_start *next = start + 1;
	struct packet_source **stream;
	bool is_found = false;

	if (!input)
		return false;
	vec_for_each(stream, &input->streams)
		if (!is_found && (*stream)->cpu == next->cpu)
			is_found = has_event_at(&input->trace, *stream,
						next->first_event);
	input->close(input);
	return is_found;
}

/* @cpus must be zeroed. */
void read_cpu_starts(const struct trace_start *start, const struct query *query,
		     open_trace_fn *open, struct cpu_start cpus[MAX_CPUS])
{
	struct input *input = open_silently(start, query, open);
	struct packet_source **stream;

	if (!input)
		return;
	vec_for_each(stream, &input->streams) {
		struct cpu_start *cpu = &cpus[(*stream)->cpu];
		struct event_reader reader = {};
		const struct event *event;

		event_reader_add_stream(&reader, &input->trace, *stream);
		event = event_reader_next_event(&reader);
		if (event && (!cpu->time || event_time(event) < cpu->time)) {
			cpu->time = event_time(event);
			cpu->tid = event_tid(event);
			snprintf(cpu->comm, sizeof(cpu->comm), "%s",
				 event_task_label(event, cpu->tid));
		}
		event_reader_free(&reader);
	}
	input->close(input);
}

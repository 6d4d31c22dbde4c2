// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/scan.h"
#include "schema/pattern.h"
#include "util/log.h"

#define NO_INSTANCE (~0u)

/**
 * struct class_listeners - who gets the events of one class
 * @first: the first listener whose patterns match the class. It is not in @others,
 *         because it is faster to call from here.
 * @others: the rest of them
 * @instance: the instance of the first such event, or NO_INSTANCE
 * @has_other_instance: the user knows that another instance has them too
 */
struct class_listeners {
	struct listener first;
	VEC(struct listener) others;
	u32 instance;
	bool has_other_instance;
};

void scan_listen(struct scan *scan, struct listener listener)
{
	vec_push(&scan->listeners, listener);
}

/* Saves time if no listener has a use for the later events of this class. */
void scan_skip_class(struct scan *scan, const struct event *event)
{
	scan->is_selected[event->class_id] = false;
}

static bool class_matches(const struct event_class *class, const char *patterns)
{
	struct strings list = {};
	bool matches = false;
	char **pattern;

	strings_split(&list, patterns ?: "", ",");
	vec_for_each(pattern, &list)
		matches |= pattern_matches(*pattern, class->system,
					   class->name);
	strings_free(&list);
	return matches;
}

/* @patterns has commas between its patterns. */
bool trace_has_class(const struct trace *trace, const char *patterns)
{
	struct event_class **class;

	vec_for_each(class, &trace->schema.classes)
		if (class_matches(*class, patterns))
			return true;
	return false;
}

/* Returns a command that can be pasted into a shell. The caller frees it. */
char *needs_record_line(const struct needs *needs)
{
	return xasprintf("ringtap record %s", needs->record_options);
}

static int fail_for_lack(const struct scan *scan, const char *events)
{
	char *line __autofree = needs_record_line(scan->needs);

	return fail(
		"%s has no %.*s events, which this question needs; to record them:\n\t%s",
		scan->current->path, (int)strcspn(events, ","), events, line);
}

/* This refuses most unsuitable traces before any event is read. */
static int check_classes(const struct scan *scan, const struct trace *trace)
{
	const char *const *events = scan->needs->events;
	size_t i;

	for (i = 0; i < MAX_NEEDS && events[i]; i++)
		if (!trace_has_class(trace, events[i]))
			return fail_for_lack(scan, events[i]);
	return 0;
}

/*
 * Returns the patterns of a need for which no event has occurred, or NULL. A
 * trace.dat may have the formats of events that were never enabled.
 */
static const char *find_unmet_need(const struct scan *scan)
{
	size_t i;

	for (i = 0; i < MAX_NEEDS && !scan->query->is_live; i++)
		if (!scan->is_met[i])
			return scan->needs->events[i];
	return NULL;
}

static void meet_needs(struct scan *scan, const struct event *event)
{
	size_t i;

	for (i = 0; i < MAX_NEEDS; i++)
		scan->is_met[i] |= class_matches(event->class,
						 scan->needs->events[i]);
}

static void select_classes(struct scan *scan, const struct trace *trace)
{
	const struct listener *listener;
	struct event_class **class;

	vec_for_each(class, &trace->schema.classes) {
		u32 id = (*class)->plan->id;
		struct class_listeners *entry = &scan->by_class[id];

		entry->instance = NO_INSTANCE;
		vec_for_each(listener, &scan->listeners) {
			if (!class_matches(*class, listener->events))
				continue;
			if (scan->is_selected[id])
				vec_push(&entry->others, *listener);
			else
				entry->first = *listener;
			scan->is_selected[id] = true;
		}
	}
}

static void forget_classes(struct scan *scan, const struct trace *trace)
{
	struct event_class **class;

	vec_for_each(class, &trace->schema.classes) {
		u32 id = (*class)->plan->id;
		struct class_listeners *entry = &scan->by_class[id];

		free(entry->others.items);
		*entry = (struct class_listeners){};
		scan->is_selected[id] = false;
	}
}

static void announce_loss(const struct scan *scan, u32 cpu)
{
	const struct listener *listener;

	vec_for_each(listener, &scan->listeners)
		if (listener->on_loss)
			listener->on_loss(listener->context, cpu);
}

/* The length of a loss at the end of a trace is not known yet, and is not added. */
static void add_lost_time(struct scan *scan, u32 cpu, u64 end)
{
	u64 begin = max_u64(max_u64(scan->now, scan->from),
			    scan->current->first_event ?: scan->first_event);

	if (end != END_OF_TRACE)
		scan->lost_ns[cpu] += max_u64(min_u64(end, scan->to), begin) -
				      begin;
}

static void take_loss(struct scan *scan, const struct event *loss)
{
	u64 end = loss->ticks == END_OF_TRACE ? END_OF_TRACE : event_time(loss);
	u64 *loss_end = &scan->loss_end[scan->is_per_cpu ? loss->cpu : 0];

	if (end < scan->next_time)
		return;
	scan->now = max_u64(loss->previous_time, scan->next_time);
	*loss_end = max_u64(*loss_end, end);
	if (end >= scan->from) {
		scan->lost += loss->loss.count;
		scan->gaps += loss->loss.gap;
		add_lost_time(scan, loss->cpu, end);
	}
	announce_loss(scan, loss->cpu);
}

/* Two instances that record the same event each have a copy of it. */
static bool is_from_first_instance(struct scan *scan, const struct event *event)
{
	struct class_listeners *entry = &scan->by_class[event->class_id];

	if (entry->instance == NO_INSTANCE) {
		meet_needs(scan, event);
		entry->instance = event->instance;
		return true;
	}
	if (!entry->has_other_instance)
		warning("several instances have %s events; only those of the instance that had the first one are used",
			event->class->name);
	entry->has_other_instance = true;
	return false;
}

static u64 last_loss_end(const struct scan *scan)
{
	u64 end = 0;
	u32 cpu;

	for (cpu = 0; cpu < scan->nr_cpus; cpu++)
		end = max_u64(end, scan->loss_end[cpu]);
	return end;
}

/*
 * Notes that events may be missing after @begin and before @end. So each interval
 * that begins before @end, and has not ended yet, is left out.
 */
static void add_edge(struct scan *scan, u64 begin, u64 end)
{
	u32 cpu;

	vec_push(&scan->edges, (struct edge){ begin, last_loss_end(scan) });
	scan->is_shared = false;
	scan->edge_end = max_u64(end, scan->from);
	for (cpu = 0; cpu < scan->nr_cpus; cpu++) {
		scan->loss_end[cpu] = end;
		announce_loss(scan, cpu);
	}
}

/* From now on, some of the events may be only in the next trace. */
static void reach_next_trace(struct scan *scan)
{
	scan->has_reached_next = true;
	scan->is_shared = has_first_event_of_next(scan->current, scan->query,
						  scan->open);
	if (!scan->is_shared)
		add_edge(scan, scan->current[1].first_event, END_OF_TRACE);
}

/* The trace before may have ended earlier on some CPU, and so lack this event. */
static void skip_overlapping(struct scan *scan, u32 cpu)
{
	scan->overlapping++;
	if (scan->is_shared && scan->now > scan->last_shared[cpu])
		add_edge(scan, scan->now, scan->next_time);
}

/* Returns the first item after --to, or NULL at the end or after a failure. */
static const struct event *read_events(struct scan *scan,
				       const struct trace *trace)
{
	const struct trace_clock *clock = &trace->clock;
	bool has_plain_times = clock->frequency == NS_PER_S &&
			       !clock->show_date && !trace->instances.count;
	u64 limit = min_u64(scan->to, scan->current[1].first_event - 1);
	const struct listener *listener;
	struct class_listeners *entry;
	const struct event *event;

	while ((event = event_reader_next(&scan->reader))) {
		if (unlikely(event_is_loss(event))) {
			if (event->previous_time > scan->to)
				break;
			take_loss(scan, event);
			continue;
		}
		scan->now = likely(has_plain_times) ? event->ticks :
						      event_time(event);
		if (unlikely(scan->now < scan->next_time)) {
			skip_overlapping(scan, event->cpu);
			continue;
		}
		if (unlikely(scan->now > limit)) {
			if (scan->now > scan->to)
				break;
			if (!scan->has_reached_next)
				reach_next_trace(scan);
			scan->last_shared[event->cpu] = scan->now;
		}
		entry = &scan->by_class[event->class_id];
		if (unlikely(event->instance != entry->instance) &&
		    !is_from_first_instance(scan, event))
			continue;
		entry->first.on_event(entry->first.context, event);
		vec_for_each(listener, &entry->others)
			listener->on_event(listener->context, event);
	}
	return event;
}

/* A trace does not lack an event if it has one after --to. */
static void look_for_needs(struct scan *scan, const struct event *event)
{
	for (; event && find_unmet_need(scan);
	     event = event_reader_next(&scan->reader)) {
		if (event_is_loss(event))
			continue;
		meet_needs(scan, event);
		scan_skip_class(scan, event);
	}
}

/*
 * Nothing is known of the time between two traces. If they overlap, the second one
 * is used only from the end of the first. If it repeats the events of the overlap,
 * the open intervals go on in it.
 */
static void begin_later_trace(struct scan *scan)
{
	scan->next_time = scan->now + 1;
	if (!scan->has_reached_next || !scan->is_shared ||
	    last_loss_end(scan) == END_OF_TRACE)
		add_edge(scan, scan->now, scan->next_time);
	scan->has_reached_next = false;
}

static int begin_first_trace(struct scan *scan, const struct trace *trace,
			     u64 first)
{
	int err = time_range_resolve(&scan->query->range, &trace->clock, first,
				     &scan->from, &scan->to);

	scan->first_event = first;
	scan->start = trace->begin ? first : 0;
	/* The time 0 stands for a start that is not in the trace. */
	scan->edge_end = max_u64(scan->from, 1);
	return err;
}

static int read_trace(struct scan *scan, struct input *input)
{
	const struct trace *trace = &input->trace;
	const struct listener *listener;
	u64 first, last, previous_end = scan->now;

	if (check_classes(scan, trace) ||
	    check_clocks(scan->current->path, input))
		return -1;
	select_classes(scan, trace);
	scan->reader.is_selected = scan->is_selected;
	event_reader_add_input(&scan->reader, input);
	event_reader_peek(&scan->reader);
	event_reader_span(&scan->reader, &first, &last);
	if (scan->current != scan->traces)
		begin_later_trace(scan);
	else if (begin_first_trace(scan, trace, first))
		return -1;

	scan->nr_cpus = max_u64(scan->nr_cpus, trace->nr_cpus);
	vec_for_each(listener, &scan->listeners)
		if (listener->on_trace)
			listener->on_trace(listener->context, trace);
	look_for_needs(scan, read_events(scan, trace));
	progress_end();

	event_reader_span(&scan->reader, &first, &last);
	scan->now = max_u64(min_u64(last, scan->to), previous_end);
	first = max_u64(first, max_u64(scan->from, scan->next_time));
	scan->duration += scan->now - min_u64(first, scan->now);
	return scan->reader.error;
}

static void warn_of_empty_choice(const struct scan *scan)
{
	const struct query *query = scan->query;
	u32 absent_cpu = query->cpus ? cpus_next(query->cpus, scan->nr_cpus) :
				       MAX_CPUS;

	if (absent_cpu < MAX_CPUS)
		warning("the trace has no CPU %u: it has %u", absent_cpu,
			scan->nr_cpus);
	if (!scan->duration && (query->range.from || query->range.to))
		warning("--from and --to select no part of the trace; `ringtap info` shows its times");
}

/*
 * Reads the traces in time order, with only one open at a time. Afterwards,
 * &scan.now is their end, and every interval that is still open crosses it.
 */
int scan_run(struct scan *scan)
{
	const struct query *query = scan->query;
	const struct input_options options = { .salvage = query->salvage,
					       .work = "reading" };
	const char *unmet;
	int err = 0;
	size_t i;

	scan->traces = order_traces(query, scan->open);
	if (!scan->traces)
		return -1;
	scan->by_class = xzalloc(RINGTAP_EXTENDED_ID * sizeof(*scan->by_class));
	for (i = 0; !err && i < query->paths.count; i++) {
		struct input *input;

		if (i && scan->traces[i].first_event > scan->to &&
		    !find_unmet_need(scan))
			break;
		input = scan->open(scan->traces[i].path, &options);
		if (!input)
			return -1;
		scan->current = &scan->traces[i];
		err = read_trace(scan, input);
		forget_classes(scan, &input->trace);
		event_reader_remove_streams(&scan->reader);
		input->close(input);
	}
	scan->edge_end = END_OF_TRACE;
	if (err)
		return -1;
	unmet = find_unmet_need(scan);
	if (unmet)
		return fail_for_lack(scan, unmet);
	warn_of_empty_choice(scan);
	scan->is_done = true;
	return 0;
}

/*
 * Counts an interval that ends now on @cpu, and that is not whole. If its start
 * is unknown, pass as @begin the last time at which it had not begun, or 0.
 */
void scan_leave_out(const struct scan *scan, u64 begin, u32 cpu,
		    struct left_out *left_out)
{
	if (!scan_covers(scan, cpu))
		return;
	if (begin < scan->edge_end)
		left_out->at_edges++;
	else if (scan_has_loss_since(scan, begin, cpu))
		left_out->over_losses++;
	else
		left_out->incomplete++;
}

/*
 * Counts an interval that ends now, and of whose start nothing is known. The last
 * loss is the likeliest cause, and otherwise the start of the trace.
 */
void scan_leave_out_unopened(const struct scan *scan, u32 cpu,
			     struct left_out *left_out)
{
	scan_leave_out(scan,
		       scan_has_loss_since(scan, scan->edge_end, cpu) ?
			       scan->edge_end :
			       0,
		       cpu, left_out);
}

/*
 * Returns how long an interval from @begin to now is known to have lasted, between
 * --from and --to. Returns 0 unless an edge has cut it.
 */
u64 scan_cut_length(const struct scan *scan, u64 begin, u32 cpu)
{
	const struct edge *edge = NULL;
	size_t i = scan->edges.count;
	u64 end;

	if (!begin || begin >= scan->edge_end || !scan_covers(scan, cpu))
		return 0;
	while (i && scan->edges.items[i - 1].time >= begin)
		edge = &scan->edges.items[--i];
	if (edge ? begin < edge->loss_end :
		   scan_has_loss_since(scan, begin, cpu))
		return 0;
	end = edge ? edge->time : scan->now;
	return end - min_u64(max_u64(begin, scan->from), end);
}

void left_out_add(struct left_out *sum, const struct left_out *more)
{
	sum->at_edges += more->at_edges;
	sum->over_losses += more->over_losses;
	sum->incomplete += more->incomplete;
}

void scan_free(struct scan *scan)
{
	event_reader_free(&scan->reader);
	free(scan->listeners.items);
	free(scan->edges.items);
	free(scan->by_class);
	free(scan->traces);
}

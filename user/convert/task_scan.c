// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdio.h>

#include "convert/task_scan.h"
#include "model/event_reader.h"
#include "model/state.h"
#include "model/task_names.h"

/**
 * struct task_scan - what the events have shown about threads so far
 * @groups: the thread groups of the output trace
 * @created: a bit for each thread id that was created during the trace
 * @start: the start time of the output, if that is a slice; otherwise 0
 * @before: for each thread id, its last creation or exit before @start, as
 *          (time << 1 | is_creation), or 0 for neither. NULL if @start is 0.
 * @reader: reads the packets that are not skipped
 * @forked_pid: the child in sched_process_fork
 * @new_pid: the child in task_newtask
 * @clone_flags: the flags in task_newtask
 * @exited_pid: the thread in sched_process_exit
 * @freed_pid: the thread in sched_process_free
 */
struct task_scan {
	struct thread_groups *groups;
	u8 *created;
	u64 start;
	u64 *before;
	struct event_reader reader;
	struct field_key forked_pid, new_pid, clone_flags;
	struct field_key exited_pid, freed_pid;
};

static void record_before_start(struct task_scan *scan, u64 tid, u64 time,
				bool is_creation)
{
	if (tid < TID_LIMIT && time < scan->start)
		scan->before[tid] = max_u64(scan->before[tid],
					    time << 1 | is_creation);
}

/* Only task_newtask has the flags that distinguish a thread from a process. */
static void handle_fork(struct task_scan *scan, const struct event *event)
{
	u64 child = event_number(event, scan->forked_pid) ?:
			    event_number(event, scan->new_pid);

	if (child >= TID_LIMIT)
		return;
	record_before_start(scan, child, event_time(event), true);
	scan->created[child / 8] |= 1 << child % 8;
	if (event_number(event, scan->clone_flags) & CLONE_THREAD)
		thread_groups_join(scan->groups, child, event_tid(event));
}

static void scan_event(struct task_scan *scan, const struct event *event)
{
	u64 exited;

	if (event->class->plan->tags & TAG_NEW_TASK) {
		handle_fork(scan, event);
	} else if (scan->start) {
		exited = event_number(event, scan->exited_pid) ?:
				 event_number(event, scan->freed_pid);
		if (exited)
			record_before_start(scan, exited, event_time(event),
					    false);
	}
}

/*
 * Scans one stream by itself, so that the many packets without a fork can be
 * skipped. Reading all streams in time order would decode every packet. A
 * malformed event is ignored here, because the conversion reports it later.
 */
static int scan_stream(struct task_scan *scan, struct packet_source *source,
		       const struct trace *trace)
{
	const struct trace_clock *clock = trace_clock_of(trace,
							 source->instance);
	const struct event *event;
	struct packet packet;
	int ret;

	while ((ret = source->next(source, &packet)) > 0) {
		/* The tags are valid only if the events have been counted. */
		if (packet.nr_events && !(packet.tags & TAG_NEW_TASK) &&
		    trace_shown_time(clock, packet.begin) >= scan->start)
			continue;
		event_reader_set_packet(&scan->reader, trace, source->instance,
					&packet);
		while ((event = event_reader_next(&scan->reader)))
			scan_event(scan, event);
	}
	return ret;
}

static void make_keys(struct task_scan *scan)
{
	struct event_reader *reader = &scan->reader;

	scan->forked_pid = event_reader_key(reader, "sched:sched_process_fork",
					    "child_pid");
	scan->new_pid = event_reader_key(reader, "task:task_newtask", "pid");
	scan->clone_flags = event_reader_key(reader, "task:task_newtask",
					     "clone_flags");
	scan->exited_pid = event_reader_key(reader, "sched:sched_process_exit",
					    "pid");
	scan->freed_pid = event_reader_key(reader, "sched:sched_process_free",
					   "pid");
}

/*
 * Returns true if thread @tid exists at @scan->start. If it neither started nor
 * exited before then, returns @by_default.
 */
static bool is_alive(const struct task_scan *scan, u32 tid, bool by_default)
{
	if (!tid || tid >= TID_LIMIT)
		return false;
	return scan->before && scan->before[tid] ? scan->before[tid] & 1 :
						   by_default;
}

static void add_named_task(struct buf *state, struct ringtap_task task,
			   const char *name)
{
	if (name)
		snprintf(task.comm, sizeof(task.comm), "%s", name);
	task.state = TASK_STATE_UNKNOWN;
	state_add_task(state, &task);
}

static struct ringtap_task task_from_tid(const struct task_scan *scan, u32 tid)
{
	return (struct ringtap_task){
		.tid = (s32)tid,
		.tgid = (s32)(scan->before ?
				      ringtap_find_group(scan->groups, tid) :
				      tid)
	};
}

/*
 * Updates the state dump to @scan->start: removes the threads that have exited,
 * and adds those that have started. Only the ids in the old dump are still
 * valid, so each thread's state becomes unknown.
 */
static void update_state_dump(const struct task_scan *scan, struct trace *trace)
{
	struct buf *state = &trace->texts[TEXT_STATE];
	struct task_names names = {};
	struct strings lines = {};
	struct ringtap_task task;
	char **line;
	u32 tid;

	task_names_parse(&names, buf_text(&trace->texts[TEXT_CMDLINES]));
	strings_split(&lines, state->data, "\n");
	buf_resize(state, 0);
	vec_for_each(line, &lines) {
		if (!state_parse_task(*line, &task))
			buf_printf(state, "%s\n", *line);
		else if ((u32)task.tid < TID_LIMIT && !scan->before[task.tid])
			add_named_task(state, task,
				       task_names_find(&names, task.tid));
	}
	for (tid = 1; tid < TID_LIMIT; tid++)
		if (scan->before[tid] & 1)
			add_named_task(state, task_from_tid(scan, tid),
				       task_names_find(&names, (s32)tid));
	strings_free(&lines);
	task_names_free(&names);
}

static void list_initial_tasks(const struct task_scan *scan,
			       struct trace *trace)
{
	struct task_names names = {};
	size_t i;

	task_names_parse(&names, buf_text(&trace->texts[TEXT_CMDLINES]));
	for (i = 0; i < names.nr_slots; i++) {
		u32 tid = names.slots[i].tid;

		if (tid < TID_LIMIT &&
		    is_alive(scan, tid,
			     !(scan->created[tid / 8] & 1 << tid % 8)))
			add_named_task(&trace->texts[TEXT_STATE],
				       task_from_tid(scan, tid),
				       names.slots[i].comm);
	}
	task_names_free(&names);
}

static void take_known_groups(struct task_scan *scan, const struct buf *state)
{
	struct strings lines = {};
	struct ringtap_task task;
	char **line;

	strings_split(&lines, buf_text(state), "\n");
	vec_for_each(line, &lines)
		if (state_parse_task(*line, &task))
			thread_groups_join(scan->groups, task.tid, task.tgid);
	strings_free(&lines);
}

/**
 * task_scan() - find a trace's thread groups, and make its state dump
 * @first_pass: the input, opened for this scan, which reads it to its end
 * @trace: the description of the output; receives the results. No event may
 *         have been encoded for it yet.
 * @start: the start time of @trace as `report` shows it, if @trace is a slice;
 *         otherwise 0
 *
 * Return: 0, or -1 if the input cannot be read.
 */
int task_scan(struct input *first_pass, struct trace *trace, u64 start)
{
	struct task_scan scan = { schema_groups(&trace->schema),
				  xzalloc(TID_LIMIT / 8), start,
				  start ? xzalloc(TID_LIMIT * sizeof(u64)) :
					  NULL };
	struct packet_source **source;
	int err = 0;

	make_keys(&scan);
	take_known_groups(&scan, &trace->texts[TEXT_STATE]);
	vec_for_each(source, &first_pass->streams)
		err = err ?: scan_stream(&scan, *source, &first_pass->trace);
	if (!trace->texts[TEXT_STATE].size)
		list_initial_tasks(&scan, trace);
	else if (start)
		update_state_dump(&scan, trace);
	event_reader_free(&scan.reader);
	free(scan.before);
	free(scan.created);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdio.h>

#include "convert/task_scan.h"
#include "model/state.h"
#include "model/task_names.h"

/**
 * struct task_scan - what the events have shown so far
 * @groups: of the trace to be written
 * @born: a bit for each thread id that came to be during the trace
 * @start: when that trace begins, if it is a part of the one that is read; or 0
 * @before: for each thread id, its last birth or death before @start: twice the
 *          time, plus one for a birth. 0 if there was none; NULL with no @start.
 */
struct task_scan {
	struct thread_groups *groups;
	u8 *born;
	u64 start;
	u64 *before;
};

/* Returns 0 if there is no such integer. */
static u64 read_field(const struct event_class *class, const char *name,
		      const struct buf *record)
{
	const struct field *field = event_class_find_field(class, name);

	if (!field || field->form != FIELD_INTEGER ||
	    field->op.offset + field->width > record->size)
		return 0;
	if (field->width == sizeof(u64))
		return load_u64(record->data + field->op.offset);
	return field->width == sizeof(u32) ?
		       load_u32(record->data + field->op.offset) :
		       0;
}

/* A stored trace may have LTTng's names, in which a pid is the thread group. */
static u64 read_tid(const struct event_class *class, const struct buf *record)
{
	if (streq(class->name, "sched_process_fork"))
		return read_field(class, "child_tid", record) ?:
			       read_field(class, "child_pid", record);
	return read_field(class, "tid", record) ?:
		       read_field(class, "pid", record);
}

static void note_earlier(struct task_scan *scan, u64 tid, u64 time,
			 bool is_birth)
{
	if (tid < TID_LIMIT && time < scan->start)
		scan->before[tid] = max_u64(scan->before[tid],
					    time << 1 | is_birth);
}

static bool is_death(const struct event_class *class)
{
	return event_class_is(class, "sched", "sched_process_exit") ||
	       event_class_is(class, "sched", "sched_process_free");
}

/* Only task_newtask tells a thread from a process. */
static void note_birth(struct task_scan *scan, const struct event_class *class,
		       const struct buf *record, u64 time)
{
	u64 child = read_tid(class, record);

	if (child >= TID_LIMIT)
		return;
	note_earlier(scan, child, time, true);
	scan->born[child / 8] |= 1 << child % 8;
	if (read_field(class, "clone_flags", record) & CLONE_THREAD)
		thread_groups_join(scan->groups, child,
				   load_u32(record->data + RECORD_TID));
}

static int scan_stream(struct task_scan *scan, struct packet_source *source,
		       const struct trace *trace)
{
	const struct trace_clock *clock = trace_clock_of(trace,
							 source->instance);
	struct buf record __autobuf = {};
	const struct event_class *class;
	struct packet packet;
	int ret;

	/* A packet that has not been counted has no tags either. */
	while ((ret = source->next(source, &packet)) > 0) {
		while ((packet.tags & TAG_ANCESTRY || !packet.nr_events ||
			trace_shown_time(clock, packet.begin) < scan->start) &&
		       packet.size &&
		       (class = packet_take_event(&packet, &trace->schema,
						  &record))) {
			u64 time = trace_shown_time(clock, packet.begin);

			if (class->plan->tags & TAG_ANCESTRY)
				note_birth(scan, class, &record, time);
			else if (time < scan->start && is_death(class))
				note_earlier(scan, read_tid(class, &record),
					     time, false);
		}
	}
	return ret;
}

/* Without a birth or a death before the start, @by_default decides. */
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

static struct ringtap_task bare_task(const struct task_scan *scan, u32 tid)
{
	return (struct ringtap_task){
		.tid = (s32)tid,
		.tgid = (s32)(scan->before ?
				      ringtap_find_group(scan->groups, tid) :
				      tid)
	};
}

/* Of a dump from before the start, only the ids of those who lived on are true. */
static void advance_dump(const struct task_scan *scan, struct trace *trace)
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
			add_named_task(state, bare_task(scan, tid),
				       task_names_find(&names, (s32)tid));
	strings_free(&lines);
	task_names_free(&names);
}

static void list_older_tasks(const struct task_scan *scan, struct trace *trace)
{
	struct task_names names = {};
	size_t i;

	task_names_parse(&names, buf_text(&trace->texts[TEXT_CMDLINES]));
	for (i = 0; i < names.nr_slots; i++) {
		u32 tid = names.slots[i].tid;

		if (tid < TID_LIMIT &&
		    is_alive(scan, tid, !(scan->born[tid / 8] & 1 << tid % 8)))
			add_named_task(&trace->texts[TEXT_STATE],
				       bare_task(scan, tid),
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
 * task_scan() - find a trace's thread groups, and a state dump if it has none
 * @first_reading: the trace; is read to its end
 * @trace: what its second reading encodes for; that has not begun
 * @start: if @trace is a part, its first time as `report` shows it; else 0
 *
 * Return: 0, or -1 if the file cannot be read.
 */
int task_scan(struct input *first_reading, struct trace *trace, u64 start)
{
	struct task_scan scan = { schema_groups(&trace->schema),
				  xzalloc(TID_LIMIT / 8), start,
				  start ? xzalloc(TID_LIMIT * sizeof(u64)) :
					  NULL };
	struct packet_source **source;
	int err = 0;

	take_known_groups(&scan, &trace->texts[TEXT_STATE]);
	vec_for_each(source, &first_reading->streams)
		err = err ?: scan_stream(&scan, *source, &first_reading->trace);
	if (!trace->texts[TEXT_STATE].size)
		list_older_tasks(&scan, trace);
	else if (start)
		advance_dump(&scan, trace);
	free(scan.before);
	free(scan.born);
	return err;
}

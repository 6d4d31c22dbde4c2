// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>

#include "trace/names.h"
#include "trace/state.h"
#include "trace/survey.h"

/**
 * struct survey - what the events have shown so far
 * @groups: of the trace to be written
 * @born: a bit for each thread id that came to be during the trace
 */
struct survey {
	struct thread_groups *groups;
	u8 *born;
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

/* Only task_newtask tells a thread from a process. */
static void note_birth(struct survey *survey, const struct event_class *class,
		       const struct buf *record)
{
	bool is_fork = streq(class->name, "sched_process_fork");
	u64 child = read_field(class, is_fork ? "child_pid" : "pid", record);

	if (child >= TID_LIMIT)
		return;
	survey->born[child / 8] |= 1 << child % 8;
	if (read_field(class, "clone_flags", record) & CLONE_THREAD)
		thread_groups_join(survey->groups, child,
				   load_u32(record->data + RECORD_TID));
}

static int survey_stream(struct survey *survey, struct packet_source *source,
			 const struct schema *schema)
{
	struct buf record __autobuf = {};
	const struct event_class *class;
	struct packet packet;
	int ret;

	/* A packet that has not been counted has no tags either. */
	while ((ret = source->next(source, &packet)) > 0)
		while ((packet.tags & TAG_ANCESTRY || !packet.nr_events) &&
		       packet.size &&
		       (class = packet_take_event(&packet, schema, &record)))
			if (class->plan->tags & TAG_ANCESTRY)
				note_birth(survey, class, &record);
	return ret;
}

static void list_older_tasks(const struct survey *survey, struct trace *trace)
{
	struct task_names names = {};
	size_t i;

	task_names_parse(&names, buf_text(&trace->texts[TEXT_CMDLINES]));
	for (i = 0; i < names.nr_slots; i++) {
		struct ringtap_task *task = &names.slots[i];
		u32 tid = task->tid;

		if (!tid || tid >= TID_LIMIT ||
		    survey->born[tid / 8] & 1 << tid % 8)
			continue;
		task->tgid = task->tid;
		task->state = TASK_STATE_UNKNOWN;
		state_add_task(&trace->texts[TEXT_STATE], task);
	}
	task_names_free(&names);
}

static void take_known_groups(struct survey *survey, const struct buf *state)
{
	struct strings lines = {};
	struct ringtap_task task;
	char **line;

	strings_split(&lines, buf_text(state), "\n");
	vec_for_each(line, &lines)
		if (state_parse_task(*line, &task))
			thread_groups_join(survey->groups, task.tid, task.tgid);
	strings_free(&lines);
}

/**
 * survey_tasks() - find a trace's thread groups, and a state dump if it has none
 * @first_reading: the trace, with NAMES_FTRACE; is read to its end
 * @trace: what its second reading encodes for; that has not begun
 *
 * Return: 0, or -1 if the file cannot be read.
 */
int survey_tasks(struct input *first_reading, struct trace *trace)
{
	struct survey survey = { schema_groups(&trace->schema),
				 xzalloc(TID_LIMIT / 8) };
	struct packet_source **source;
	int err = 0;

	take_known_groups(&survey, &trace->texts[TEXT_STATE]);
	vec_for_each(source, &first_reading->streams)
		err = err   ?:
			      survey_stream(&survey, *source,
					    &first_reading->trace.schema);
	if (!trace->texts[TEXT_STATE].size)
		list_older_tasks(&survey, trace);
	free(survey.born);
	return err;
}

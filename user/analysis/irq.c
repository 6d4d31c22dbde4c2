// SPDX-License-Identifier: GPL-2.0-only
/* How long each interrupt handler and softirq has a CPU. */
#include "analysis/common/interrupts.h"
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"

/*
 * The durations of the row are the handler's own time. The elapsed times include
 * whatever interrupted or preempted it.
 */
struct irq_row {
	struct row row;
	const struct activity *activity;
	const char *kind;
	char *line;
	u64 elapsed;
	u64 max_elapsed;
};

/* @rows is indexed by &activity.index, and has NULL for what has not run. */
struct irq_time {
	struct scan *scan;
	struct answer *answer;
	struct interrupts interrupts;
	struct field_key next_tid;
	VEC(struct irq_row *) rows;
};

static struct irq_row *find_row(struct irq_time *time,
				const struct activity *activity)
{
	struct irq_row **row;

	while (time->rows.count <= activity->index)
		vec_push(&time->rows, NULL);
	row = &time->rows.items[activity->index];
	if (likely(*row))
		return *row;
	*row = xzalloc(sizeof(**row));
	(*row)->row.name = xstrdup(activity->name);
	(*row)->activity = activity;
	(*row)->kind = activity_kind_names[activity->kind];
	if (activity->irq != NO_IRQ_NUMBER)
		(*row)->line = xasprintf("%d", activity->irq);
	return *row;
}

static void on_run_end(void *context, u32 cpu, const struct handler_run *run)
{
	struct irq_time *time = context;
	u64 elapsed = time->scan->now - run->begin;
	struct irq_row *row;

	if (!scan_accepts(time->scan, run->begin, cpu, &time->answer->left_out))
		return;
	row = find_row(time, run->activity);
	answer_count(time->answer, &row->row, min_u64(run->own_ns, elapsed));
	row->elapsed += elapsed;
	row->max_elapsed = max_u64(row->max_elapsed, elapsed);
}

static void on_switch(void *context, const struct event *event)
{
	struct irq_time *time = context;

	interrupts_switch(&time->interrupts, event->cpu, event_tid(event),
			  event_int(event, time->next_tid));
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct interrupt_ops ops = { .ended = on_run_end };
	struct irq_time *time = state;

	time->scan = scan;
	time->answer = answer;
	interrupts_start(&time->interrupts, scan, &ops, time);
	time->next_tid = scan_key(scan, SWITCH_EVENT, "next_pid");
	scan_listen(scan, (struct listener){ time, SWITCH_EVENT, on_switch });
}

static void finish(void *state)
{
	struct irq_time *time = state;
	struct irq_row **row;

	interrupts_finish(&time->interrupts);
	left_out_add(&time->answer->left_out, &time->interrupts.left_out);
	vec_for_each(row, &time->rows)
		if (*row)
			answer_add_row(time->answer, &(*row)->row);
	free(time->rows.items);
}

static void free_state(void *state)
{
	struct irq_time *time = state;

	interrupts_free(&time->interrupts);
}

static void add_json(struct json_object *object, const struct row *row,
		     const struct answer *answer)
{
	s32 irq = container_of(row, const struct irq_row, row)->activity->irq;

	if (irq != NO_IRQ_NUMBER)
		json_add_s64(object, "irq", irq);
}

static void free_row(struct row *row)
{
	free(container_of(row, struct irq_row, row)->line);
}

#define IN_IRQ_ROW(member) offsetof(struct irq_row, member)

const struct question irq_question = {
	.name = "irq",
	.summary = "the time in each interrupt handler and softirq",
	.flags = QUESTION_PER_CPU | QUESTION_NO_TASKS,
	.needs = {
		.events = { "irq:irq_handler_entry,irq:softirq_entry,irq_vectors:*_entry",
			    "irq:irq_handler_exit,irq:softirq_exit,irq_vectors:*_exit" },
		.record_options = "-e sched_switch " RECORD_INTERRUPTS,
	},
	.layout = {
		.title = "Time in interrupts, without those nested in them",
		.intervals = "interrupts",
		.list_key = "irqs",
		.columns = {
			TOTAL_COLUMN,
			{ "Of a CPU", NULL, COLUMN_SHARE, IN_ROW(durations.total) },
			WORST_COLUMN,
			COUNT_COLUMN,
			{ "Kind", "kind", COLUMN_TEXT, IN_IRQ_ROW(kind) },
			{ "IRQ", NULL, COLUMN_TEXT, IN_IRQ_ROW(line) },
			{ "Name", "name", COLUMN_TEXT, IN_ROW(name) },
			{ NULL, "elapsed_ns", COLUMN_TIME, IN_IRQ_ROW(elapsed) },
			{ NULL, "max_elapsed_ns", COLUMN_TIME, IN_IRQ_ROW(max_elapsed) },
		},
		.add_json = add_json,
		.free_row = free_row,
	},
	.state_size = sizeof(struct irq_time),
	.start = start,
	.finish = finish,
	.free = free_state,
};

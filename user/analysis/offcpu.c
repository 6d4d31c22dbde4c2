// SPDX-License-Identifier: GPL-2.0-only
/* Where tasks block, for how long, and who wakes them. */
#include <stdio.h>

#include "analysis/common/interrupts.h"
#include "analysis/common/kernel_symbols.h"
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"
#include "model/user_symbols.h"

#define STACK_EVENTS "ftrace:kernel_stack,ftrace:user_stack"
#define MAX_FRAMES 512
#define STACK_INDENT 6

/* Both lists have the innermost function first. */
struct stack {
	struct strings kernel;
	struct strings user;
};

struct stack_row {
	struct row row;
	struct stack stack;
	char *state;
	char *waker;
};

/**
 * struct blocked_task - a task's state
 * @task: the common part
 * @is_blocked: it has left its CPU to sleep, and has not been woken
 * @state: the letter of its state while it is blocked
 * @stack: where it is blocked
 * @waker: who has begun to wake it, or an empty string
 * @waking_at: the time of the sched_waking for its next wake-up, or 0
 */
struct blocked_task {
	struct task task;
	bool is_blocked;
	char state[2];
	struct stack stack;
	char waker[ACTIVITY_NAME_SIZE + sizeof("softirq ")];
	u64 waking_at;
};

struct offcpu {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	struct interrupts interrupts;
	struct kernel_symbols kernel_symbols;
	struct user_symbols *user_symbols;
	bool has_stacks;
	bool has_wakeups;
	bool has_counted_waits;
	bool has_wakings;
	bool has_unsure_wakers;
	struct map rows;
	struct task_keys woken;
	struct field_key callers;
};

static struct blocked_task *blocked_task(struct task *task)
{
	return container_of(task, struct blocked_task, task);
}

static void free_stack(struct stack *stack)
{
	strings_free(&stack->kernel);
	strings_free(&stack->user);
}

static void name_kernel_frames(struct offcpu *offcpu, struct strings *names,
			       const u64 *frames, size_t count)
{
	size_t i;

	strings_free(names);
	for (i = 0; i < count; i++) {
		const char *name = kernel_symbols_find(&offcpu->kernel_symbols,
						       frames[i]);

		/* The frames inside the scheduler are the tracer's own. */
		if (streq(name, "__schedule"))
			strings_free(names);
		strings_add(names, name);
	}
}

static void name_user_frames(struct offcpu *offcpu, struct blocked_task *owner,
			     u64 ticks, const u64 *frames, size_t count)
{
	size_t i;

	strings_free(&owner->stack.user);
	for (i = 0; i < count; i++) {
		/* A return address may be the first byte after its function. */
		const char *name = user_symbols_find(offcpu->user_symbols,
						     owner->task.tid, ticks,
						     frames[i] - !!i);

		vec_push(&owner->stack.user,
			 name ? xstrdup(name) : xasprintf("0x%llx", frames[i]));
	}
}

/*
 * The stack of a switch follows it. The task is off its CPU by then, so no other
 * event can have the task's id.
 */
static void on_stack(void *context, const struct event *event)
{
	struct offcpu *offcpu = context;
	struct blocked_task *owner =
		blocked_task(tasks_current(&offcpu->tasks, event));
	u64 frames[MAX_FRAMES];
	size_t count;

	if (!owner->is_blocked || !owner->task.is_chosen)
		return;
	offcpu->has_stacks = true;
	count = event_addresses(event, offcpu->callers, frames, MAX_FRAMES);
	if (event_class_is(event->class, "ftrace", "user_stack"))
		name_user_frames(offcpu, owner, event->ticks, frames, count);
	else
		name_kernel_frames(offcpu, &owner->stack.kernel, frames, count);
}

static void fold_frames(struct buf *folded, const struct strings *frames)
{
	size_t i = frames->count;

	while (i--)
		folded_add_frame(folded, frames->items[i]);
}

/* A new row takes the task's stack. With --folded, the stack alone tells rows apart. */
static struct row *find_row(struct offcpu *offcpu, struct blocked_task *blocked)
{
	bool is_folded = offcpu->scan->query->form == FORM_FOLDED;
	struct buf key __autobuf = {};
	struct stack_row *row;

	folded_add_frame(&key, blocked->task.comm);
	fold_frames(&key, &blocked->stack.user);
	fold_frames(&key, &blocked->stack.kernel);
	if (!is_folded)
		buf_printf(&key, "%c%s%s", '\0', blocked->state,
			   blocked->waker);
	row = map_find(&offcpu->rows, buf_text(&key), key.size);
	if (row)
		return &row->row;

	row = xzalloc(sizeof(*row));
	row->row.name = xstrdup(is_folded ? buf_text(&key) :
					    blocked->task.comm);
	row->stack = blocked->stack;
	blocked->stack = (struct stack){};
	row->state = xstrdup(blocked->state);
	row->waker = xstrdup(*blocked->waker ? blocked->waker : "unknown");
	map_add(&offcpu->rows, buf_text(&key), key.size, row);
	return &row->row;
}

static void forget_block(struct blocked_task *blocked)
{
	blocked->is_blocked = false;
	*blocked->waker = '\0';
	blocked->waking_at = 0;
	free_stack(&blocked->stack);
}

/* Many tasks sleep through a whole trace. It is news only in state D, or if asked for. */
static void add_cut(struct offcpu *offcpu, const struct blocked_task *blocked)
{
	const struct task *task = &blocked->task;

	if (task->is_chosen &&
	    (*blocked->state == 'D' || query_has_tasks(offcpu->scan->query)))
		answer_add_cut(offcpu->answer, task->switched_at, task->cpu,
			       "%s-%d was in state %s", task->comm, task->tid,
			       blocked->state);
}

/* Returns true if the block is part of the answer. */
static bool end_block(struct offcpu *offcpu, struct blocked_task *blocked,
		      u64 end)
{
	const struct task *task = &blocked->task;

	if (!task->is_chosen ||
	    !scan_accepts(offcpu->scan, task->switched_at, task->cpu,
			  &offcpu->answer->left_out)) {
		add_cut(offcpu, blocked);
		return false;
	}
	answer_count(offcpu->answer, find_row(offcpu, blocked),
		     max_u64(end, task->switched_at) - task->switched_at);
	return true;
}

static void leave_out(struct offcpu *offcpu, const struct task *task, u32 cpu)
{
	if (task->is_chosen)
		scan_leave_out(offcpu->scan, task->switched_at, cpu,
			       &offcpu->answer->left_out);
}

static void name_waker(struct offcpu *offcpu, struct blocked_task *woken,
		       const struct event *event)
{
	const struct activity *handler = interrupts_current(&offcpu->interrupts,
							    event->cpu);
	u8 flags = event->record.data[RECORD_FLAGS];
	enum activity_kind kind = ACTIVITY_TASK;

	if (flags & RECORD_IN_INTERRUPT)
		kind = flags & (RECORD_IN_HARDIRQ | RECORD_IN_NMI) ?
			       ACTIVITY_IRQ :
			       ACTIVITY_SOFTIRQ;
	if (kind == ACTIVITY_TASK)
		snprintf(woken->waker, sizeof(woken->waker), "%s",
			 tasks_current(&offcpu->tasks, event)->comm);
	else if (handler && handler->kind == kind)
		snprintf(woken->waker, sizeof(woken->waker), "%s %s",
			 activity_kind_names[kind], handler->name);
	else
		snprintf(woken->waker, sizeof(woken->waker), "%s",
			 activity_kind_names[kind]);
}

/* This can come just before the switch with which the task blocks. */
static void on_waking(void *context, const struct event *event)
{
	struct offcpu *offcpu = context;
	struct blocked_task *woken = blocked_task(
		tasks_named_in(&offcpu->tasks, event, offcpu->woken));

	offcpu->has_wakeups = offcpu->has_wakings = true;
	name_waker(offcpu, woken, event);
	woken->waking_at = offcpu->scan->now;
}

/* Returns true if the switch with which @woken blocked may be missing. */
static bool lacks_start(const struct offcpu *offcpu,
			const struct blocked_task *woken)
{
	const struct task *task = &woken->task;

	if (task->state == TASK_UNSEEN)
		return true;
	return !woken->is_blocked && !tasks_is_running(&offcpu->tasks, task) &&
	       scan_has_loss_since(offcpu->scan, task->switched_at, task->cpu);
}

/*
 * The waker may leave sched_wakeup to the CPU of the woken task. So this event
 * names the waker only in a trace that has no sched_waking.
 */
static void on_wakeup(void *context, const struct event *event)
{
	struct offcpu *offcpu = context;
	struct task *task = tasks_named_in(&offcpu->tasks, event,
					   offcpu->woken);
	struct blocked_task *woken = blocked_task(task);

	offcpu->has_wakeups = true;
	if (lacks_start(offcpu, woken))
		leave_out(offcpu, task, event->cpu);
	if (!woken->waking_at)
		name_waker(offcpu, woken, event);
	if (woken->is_blocked)
		offcpu->has_unsure_wakers |= end_block(offcpu, woken,
						       offcpu->scan->now) &&
					     !offcpu->has_wakings;
	forget_block(woken);
}

/* Ends a block that has no sched_wakeup, when its task runs again. */
static void end_unwoken_block(struct offcpu *offcpu,
			      struct blocked_task *blocked)
{
	if (blocked->waking_at) {
		end_block(offcpu, blocked, blocked->waking_at);
	} else if (offcpu->has_wakeups) {
		leave_out(offcpu, &blocked->task, blocked->task.cpu);
	} else {
		offcpu->has_counted_waits |= end_block(offcpu, blocked,
						       offcpu->scan->now);
	}
}

static void on_switch(void *context, const struct task_switch *change)
{
	struct blocked_task *prev = blocked_task(change->prev),
			    *next = blocked_task(change->next);
	struct offcpu *offcpu = context;

	if (unlikely(prev->is_blocked)) {
		leave_out(offcpu, change->prev, change->prev->cpu);
		forget_block(prev);
	}
	if (change->prev_state == TASK_BLOCKED && change->prev->tid) {
		prev->is_blocked = true;
		prev->state[0] = task_states_letter(
			&offcpu->tasks.states,
			change->state_bits & offcpu->tasks.states.sleeping);
	}
	if (next->is_blocked)
		end_unwoken_block(offcpu, next);
	forget_block(next);
	interrupts_switch(&offcpu->interrupts, change->cpu, change->prev->tid,
			  change->next->tid);
}

static void on_task_end(void *context, struct task *task)
{
	struct blocked_task *blocked = blocked_task(task);

	if (blocked->is_blocked)
		leave_out(context, task, task->cpu);
	if (blocked->is_blocked && !blocked->waking_at)
		add_cut(context, blocked);
	forget_block(blocked);
}

static void on_trace(void *context, const struct trace *trace)
{
	struct offcpu *offcpu = context;

	offcpu->has_wakeups = false;
	kernel_symbols_use(&offcpu->kernel_symbols, trace);
	user_symbols_close(offcpu->user_symbols);
	offcpu->user_symbols = user_symbols_open(trace);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops task_ops = { sizeof(struct blocked_task),
						  on_switch,
						  .ended = on_task_end };
	static const struct interrupt_ops interrupt_ops;
	struct offcpu *offcpu = state;

	offcpu->scan = scan;
	offcpu->answer = answer;
	tasks_start(&offcpu->tasks, scan, &task_ops, offcpu);
	interrupts_start(&offcpu->interrupts, scan, &interrupt_ops, offcpu);
	offcpu->woken = tasks_make_keys(scan, "sched:", "pid", "comm");
	offcpu->callers = scan_key(scan, "ftrace:", "caller");
	scan_listen(scan, (struct listener){ offcpu, STACK_EVENTS, on_stack,
					     on_trace });
	scan_listen(scan, (struct listener){ offcpu, "sched:sched_waking",
					     on_waking });
	scan_listen(scan, (struct listener){ offcpu, "sched:sched_wakeup",
					     on_wakeup });
}

static void finish(void *state)
{
	struct offcpu *offcpu = state;
	char *line __autofree = needs_record_line(offcpu->scan->needs);
	struct strings *notes = &offcpu->answer->notes;
	struct row *row;

	tasks_finish(&offcpu->tasks);
	while ((row = map_remove_oldest(&offcpu->rows)))
		answer_add_row(offcpu->answer, row);
	if (offcpu->has_counted_waits)
		strings_add(
			notes,
			"Without wake-up events, the times include the wait for a CPU.");
	if (offcpu->has_unsure_wakers)
		strings_add(
			notes,
			"Without sched_waking, an interrupt or the idle task may stand for a waker on another CPU.");
	if (!offcpu->has_stacks && offcpu->answer->nr_rows) {
		strings_add(notes,
			    "The trace has no stacks. This records them:");
		vec_push(notes, xasprintf("  %s", line));
	}
	interrupts_free(&offcpu->interrupts);
	kernel_symbols_free(&offcpu->kernel_symbols);
	user_symbols_close(offcpu->user_symbols);
}

static struct stack_row *stack_row(const struct row *row)
{
	return container_of(row, struct stack_row, row);
}

/* Prints as many frames as fit on a line. Every stack begins with the scheduler's. */
static void print_frames(struct buf *out, const struct strings *frames)
{
	struct buf line __autobuf = {};
	char **frame;

	vec_for_each(frame, frames) {
		if (!line.size &&
		    (streq(*frame, "__schedule") || streq(*frame, "schedule")))
			continue;
		buf_puts(&line, line.size ? " < " : "");
		if (line.size && STACK_INDENT + line.size + strlen(*frame) +
						 strlen(" < ...") >
					 LINE_WIDTH) {
			buf_puts(&line, "...");
			break;
		}
		buf_add_name(&line, *frame);
	}
	if (line.size)
		buf_printf(out, "%*s%s\n", STACK_INDENT, "", line.data);
}

static void print_stack(struct buf *out, const struct row *row)
{
	print_frames(out, &stack_row(row)->stack.kernel);
	print_frames(out, &stack_row(row)->stack.user);
}

static void add_json(struct json_object *object, const struct row *row,
		     const struct answer *answer)
{
	struct json_object *list = json_add_array(object, "stack");
	const struct stack *stack = &stack_row(row)->stack;
	char **frame;

	vec_for_each(frame, &stack->kernel)
		json_append_text(list, *frame);
	vec_for_each(frame, &stack->user)
		json_append_text(list, *frame);
	json_add_u64(object, "kernel_frames", stack->kernel.count);
}

static void free_row(struct row *row)
{
	free_stack(&stack_row(row)->stack);
	free(stack_row(row)->state);
	free(stack_row(row)->waker);
}

const struct question offcpu_question = {
	.name = "offcpu",
	.summary = "where tasks block, for how long, and who wakes them",
	.own_options = "--folded --user-stacks",
	.needs = {
		.events = { SWITCH_EVENT },
		.record_options = "-e sched_switch -R 'stacktrace if prev_state & 255' -e sched_waking -e sched_wakeup " RECORD_TASKS " " RECORD_INTERRUPTS,
	},
	.layout = {
		.title = "Time blocked, until the wake-up",
		.intervals = "blocked time",
		.list_key = "stacks",
		.columns = {
			TOTAL_COLUMN,
			WORST_COLUMN,
			COUNT_COLUMN,
			{ "State", "state", COLUMN_TEXT, offsetof(struct stack_row, state) },
			{ "Task", "comm", COLUMN_TEXT, IN_ROW(name) },
			{ "Woken by", "waker", COLUMN_TEXT, offsetof(struct stack_row, waker) },
		},
		.folded_offset = IN_ROW(durations.total),
		.print_below = print_stack,
		.add_json = add_json,
		.free_row = free_row,
	},
	.state_size = sizeof(struct offcpu),
	.start = start,
	.finish = finish,
};

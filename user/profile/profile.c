// SPDX-License-Identifier: GPL-2.0-only
#include "model/graph_call.h"
#include "model/swap.h"
#include "profile/intervals.h"
#include "profile/profile.h"
#include "profile/rules.h"
#include "profile/summary.h"
#include "profile/tasks.h"

/*
 * Before Linux 4.14, the flag for a preemption is above these bits of prev_state.
 * There, as in trace-cmd, a preempted task counts as running.
 */
#define STATE_BITS 0x3ff

struct profile_settings {
	struct rules *rules;
	bool by_comm;
};

struct profile {
	const struct profile_settings *settings;
	const struct trace *machine;
	struct profile_tasks tasks;
	struct intervals *intervals;
	struct task_keys prev;
	struct task_keys next;
	struct task_keys woken;
	struct field_key prev_state;
	struct field_key success;
	struct field_key old_pid;
	struct field_key function;
	struct field_key callers;
	struct graph_keys graph;
};

static void *open_profile(void *settings, struct event_reader *reader,
			  const struct event *first)
{
	struct profile *profile = xzalloc(sizeof(*profile));

	profile->settings = settings;
	profile->machine = first->machine;
	profile->intervals = intervals_open();
	profile->prev = sched_task_keys(reader, "prev_");
	profile->next = sched_task_keys(reader, "next_");
	profile->woken = sched_task_keys(reader, "");
	profile->prev_state = event_reader_key(reader, "sched:", "prev_state");
	profile->success = event_reader_key(reader, "sched:", "success");
	profile->old_pid = event_reader_key(reader, "sched:", "old_pid");
	profile->function = event_reader_key(reader, "ftrace:function", "ip");
	profile->callers = event_reader_key(reader, "ftrace:", "caller");
	graph_keys_init(&profile->graph, reader);
	return profile;
}

/*
 * Returns the bytes of @field as an unsigned number, as trace-cmd does for any type
 * of field. Returns 0 if there is no field, or if no integer has its size.
 */
static u64 read_bits(const struct event *event, const struct field *field)
{
	size_t size;

	if (!field || field->op.kind >= RINGTAP_OP_TAIL_TEXT)
		return 0;
	size = field->op.kind >= RINGTAP_OP_LOC_TEXT ? sizeof(u32) :
						       field->op.size;
	if (!size || size > sizeof(u64) || size & (size - 1) ||
	    field->op.offset + size > event->record.size)
		return 0;
	return load_number(event->record.data + field->op.offset, size);
}

static struct profile_task *find_named_task(struct profile *profile,
					    const struct event *event,
					    struct task_keys fields)
{
	struct profile_task *task = profile_tasks_get(
		&profile->tasks, event, event_int(event, fields.tid));

	if (!*task->comm)
		event_text(event, fields.comm, task->comm, sizeof(task->comm));
	return task;
}

static struct interval_key key_of(struct profile_task *task, u32 source)
{
	return (struct interval_key){ &task->rows, source };
}

/* The time off the CPU ends at a wake-up, or else when the task runs again. */
static void add_switch(struct profile *profile, const struct event *event)
{
	struct profile_task *prev = find_named_task(profile, event,
						    profile->prev);
	struct profile_task *next = find_named_task(profile, event,
						    profile->next);
	u64 state = event_number(event, profile->prev_state) & STATE_BITS;

	prev->is_asleep = state;
	intervals_start(profile->intervals, event, key_of(prev, SOURCE_SWITCH),
			ROW_STATE, state, false);
	next->is_asleep = false;
	intervals_end(profile->intervals, event, key_of(next, SOURCE_WAKEUP));
	intervals_end(profile->intervals, event, key_of(next, SOURCE_SWITCH));
}

static void add_wakeup(struct profile *profile, const struct event *event)
{
	struct profile_task *task;

	if (event_has(event, profile->success) &&
	    !event_number(event, profile->success))
		return;
	task = find_named_task(profile, event, profile->woken);
	if (!task->is_asleep)
		return;
	task->is_asleep = false;
	intervals_end(profile->intervals, event, key_of(task, SOURCE_SWITCH));
	intervals_start(profile->intervals, event, key_of(task, SOURCE_WAKEUP),
			ROW_WAKEUP, (u32)task->tid, false);
}

/* The task's next switch or wake-up has its new name. */
static void add_exec(struct profile *profile, const struct event *event,
		     struct profile_task *task)
{
	if (event_has(event, profile->old_pid))
		task = profile_tasks_get(&profile->tasks, event,
					 event_int(event, profile->old_pid));
	*task->comm = '\0';
}

static struct interval_key hook_key(struct profile *profile,
				    const struct event *event,
				    const struct hook_use *use)
{
	struct profile_tasks *tasks = &profile->tasks;
	struct interval_key key = { &tasks->system, use->source,
				    read_bits(event, use->match) };
	s32 tid = use->task ? (s32)read_bits(event, use->task) :
			      event_tid(event);

	if (!use->hook->is_global)
		key.rows = &profile_tasks_get(tasks, event, tid)->rows;
	else if (use->hook->is_pinned)
		key.rows = &tasks->cpus[event->cpu];
	return key;
}

static void add_hook_event(struct profile *profile, const struct event *event,
			   const struct rule *rule)
{
	const struct hook_use *use;

	vec_for_each(use, &rule->ends)
		intervals_end(profile->intervals, event,
			      hook_key(profile, event, use));
	vec_for_each(use, &rule->starts) {
		struct interval_key key = hook_key(profile, event, use);

		intervals_start(profile->intervals, event, key, rule->kind,
				key.match, use->hook->is_pinned);
	}
}

static void count_event(struct profile *profile, const struct event *event,
			const struct rule *rule, struct profile_task *task)
{
	const struct row_source source = { event->class, rule->kind,
					   SOURCE_COUNT };
	u64 value = rule->kind == ROW_FUNCTION ?
			    event_address(event, profile->function) :
			    read_bits(event, rule->first_field);

	intervals_count(profile->intervals, event,
			rows_get(&task->rows, source, value));
}

static void add_graph_event(struct profile *profile, const struct event *event,
			    struct profile_task *task)
{
	struct interval_key key = key_of(task, SOURCE_GRAPH);
	struct graph_call call;

	if (!graph_read_call(&profile->graph, event, &call))
		return;
	key.match = call.function;
	if (call.is_exit) {
		intervals_end(profile->intervals, event, key);
		intervals_expect_no_stack(profile->intervals, event->cpu);
		return;
	}
	intervals_start(profile->intervals, event, key, ROW_FUNCTION,
			call.function, false);
	task->function = call.function;
	if (task->spare_stack.count)
		intervals_add_stack(profile->intervals, event->cpu,
				    kernel_stack_take(&task->spare_stack),
				    task->spare_time);
}

/*
 * A stack follows its event. But the stack of a function comes before or after the
 * entry of function_graph, depending on the kernel.
 */
static void add_stack(struct profile *profile, const struct event *event,
		      struct profile_task *task)
{
	struct kernel_stack stack = kernel_stack_read(event, profile->callers);
	bool is_expected = intervals_expect_stack(profile->intervals, event);

	kernel_stack_free(&task->spare_stack);
	if (is_expected && (!task->function ||
			    kernel_stack_begins_at(&stack, task->function))) {
		intervals_add_stack(profile->intervals, event->cpu, stack,
				    event_time(event));
	} else if (task->after_event) {
		kernel_stack_free(&stack);
	} else {
		task->spare_stack = stack;
		task->spare_time = event_time(event);
	}
	task->after_event = false;
}

static void add_item(void *summary, const struct event *event)
{
	struct profile *profile = summary;
	struct profile_task *task;
	const struct rule *rule;

	if (event_is_loss(event)) {
		intervals_lose(profile->intervals, event->cpu);
		return;
	}
	rule = rules_find(profile->settings->rules, event->class);
	task = profile_tasks_get(&profile->tasks, event, event_tid(event));
	if (rule->role == ROLE_STACK) {
		add_stack(profile, event, task);
		return;
	}

	intervals_expect_no_stack(profile->intervals, event->cpu);
	task->function = 0;
	task->after_event = rule->role != ROLE_GRAPH;
	if (rule->role == ROLE_SWITCH)
		add_switch(profile, event);
	else if (rule->role == ROLE_WAKEUP)
		add_wakeup(profile, event);
	else if (rule->role == ROLE_EXEC)
		add_exec(profile, event, task);
	else if (rule->role == ROLE_GRAPH)
		add_graph_event(profile, event, task);
	else if (rule->role == ROLE_HOOK)
		add_hook_event(profile, event, rule);
	else
		count_event(profile, event, rule, task);
	kernel_stack_free(&task->spare_stack);
}

static void print_profile(void *summary, struct buf *out)
{
	struct profile *profile = summary;

	profile_tasks_print(&profile->tasks, profile->machine,
			    profile->settings->by_comm, out);
}

static void close_profile(void *summary)
{
	struct profile *profile = summary;

	intervals_close(profile->intervals);
	profile_tasks_free(&profile->tasks);
	free(profile);
}

/*
 * Adds the profile of the events of @reader to @out. @selector may be NULL.
 * Returns 0, or -1 after a message.
 */
int profile_events(const struct trace *trace, struct event_reader *reader,
		   struct selector *selector,
		   const struct profile_options *options, struct buf *out)
{
	static const struct summary_kind kind = { open_profile, add_item,
						  print_profile,
						  close_profile };
	struct profile_settings settings = { .by_comm = options->by_comm };
	int err;

	if (summary_check_trace(trace) ||
	    hook_list_check(&options->hooks, &trace->schema))
		return -1;
	settings.rules = rules_open(trace, &options->hooks,
				    options->has_global_interrupts);
	err = summarize(&kind, &settings, reader, selector, out);
	rules_close(settings.rules);
	return err;
}

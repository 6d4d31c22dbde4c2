// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/common/tasks.h"
#include "model/state.h"
#include "model/task_names.h"

#define NEWTASK_EVENT "task:task_newtask"
#define RENAME_EVENT "task:task_rename"

/* Until its exec, the command's process runs ringtap's own code. */
static void choose(struct tasks *tasks, struct task *task)
{
	const struct query *query = tasks->scan->query;

	task->is_chosen = task_choice_match(query->tasks, task->comm, task->tid,
					    task->tgid) &&
			  (!query->command_pid ||
			   (task->is_of_command && tasks->has_command_begun));
}

static s32 key_of(s32 tid, u32 cpu)
{
	return tid > 0 ? tid : -1 - (s32)cpu;
}

static struct task **recent_slot(struct tasks *tasks, s32 key)
{
	return &tasks->recent[(u32)key % NR_RECENT_TASKS];
}

static __always_inline struct task *find(struct tasks *tasks, s32 key)
{
	struct task **slot = recent_slot(tasks, key);

	if (unlikely(!*slot || (*slot)->key != key))
		*slot = map_find(&tasks->by_key, &key, sizeof(key));
	return *slot;
}

static noinline struct task *add(struct tasks *tasks, s32 key, s32 tid,
				 const char *comm)
{
	struct task *task = xzalloc(tasks->ops->size);

	*task = (struct task){
		.key = key,
		.tid = tid,
		.tgid = tid,
		.is_of_command = tid == tasks->scan->query->command_pid,
	};
	snprintf(task->comm, sizeof(task->comm), "%s", comm);
	map_add(&tasks->by_key, &key, sizeof(key), task);
	choose(tasks, task);
	return task;
}

static __always_inline struct task *get(struct tasks *tasks,
					const struct event *event, s32 tid)
{
	s32 key = key_of(tid, event->cpu);

	tid = tid > 0 ? tid : 0;
	return find(tasks, key) ?:
		       add(tasks, key, tid, event_task_label(event, tid));
}

static void unlist(struct tasks *tasks, const struct task *task)
{
	map_remove(&tasks->by_key, &task->key, sizeof(task->key));
	*recent_slot(tasks, task->key) = NULL;
}

static void announce_end(const struct tasks *tasks, struct task *task)
{
	if (tasks->ops->ended)
		tasks->ops->ended(tasks->context, task);
}

void tasks_end(struct tasks *tasks, struct task *task)
{
	unlist(tasks, task);
	announce_end(tasks, task);
	if (tasks_is_running(tasks, task))
		tasks->running[task->cpu] = NULL;
	free(task);
}

static noinline void set_name(struct tasks *tasks, struct task *task,
			      const char *comm, size_t size)
{
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm, min_u64(size, RINGTAP_COMM_SIZE));
	choose(tasks, task);
	if (tasks->ops->renamed)
		tasks->ops->renamed(tasks->context, task);
}

static __always_inline void take_name(struct tasks *tasks, struct task *task,
				      const struct event *event,
				      struct field_key key)
{
	size_t size;
	const char *comm = event_characters(event, key, &size);

	/* A difference after the NUL only sets the same name again. */
	if (comm && unlikely(size != RINGTAP_COMM_SIZE ||
			     memcmp(comm, task->comm, RINGTAP_COMM_SIZE) != 0))
		set_name(tasks, task, comm, size);
}

/* Returns the task that raised @event. */
struct task *tasks_current(struct tasks *tasks, const struct event *event)
{
	struct task *task = get(tasks, event, event_tid(event));

	task->is_new = false;
	return task;
}

static __always_inline struct task *get_named(struct tasks *tasks,
					      const struct event *event,
					      struct task_keys keys)
{
	struct task *task = get(tasks, event, event_int(event, keys.tid));

	take_name(tasks, task, event, keys.comm);
	return task;
}

/* Returns the task that two fields of @event name, and updates its name. */
struct task *tasks_named_in(struct tasks *tasks, const struct event *event,
			    struct task_keys keys)
{
	return get_named(tasks, event, keys);
}

static void set_state(struct tasks *tasks, struct task *task,
		      enum task_state state, u32 cpu)
{
	/* This is another CPU if the trace lacks the task's last switch. */
	if (tasks_is_running(tasks, task))
		tasks->running[task->cpu] = NULL;
	task->state = state;
	task->switched_at = tasks->scan->now;
	task->cpu = cpu;
	task->is_new = false;
}

static void on_switch(void *context, const struct event *event)
{
	struct tasks *tasks = context;
	struct task_switch change = {
		.cpu = event->cpu,
		.prev = get_named(tasks, event, tasks->keys.prev),
		.next = get_named(tasks, event, tasks->keys.next),
		.prev_state = TASK_PREEMPTED,
		.state_bits = event_number(event, tasks->keys.prev_state),
	};

	if (change.state_bits & tasks->states.sleeping)
		change.prev_state = change.state_bits & tasks->states.dead ?
					    TASK_DEAD :
					    TASK_BLOCKED;
	if (tasks->ops->switched)
		tasks->ops->switched(tasks->context, &change);
	set_state(tasks, change.prev, change.prev_state, change.cpu);
	set_state(tasks, change.next, TASK_RUNNING, change.cpu);
	tasks->running[change.cpu] = change.next;
	tasks->has_switches[change.cpu] = true;
	if (change.prev_state == TASK_DEAD)
		tasks_end(tasks, change.prev);
}

/*
 * A fork raises up to three events, all in the parent. The first one ends any
 * earlier task with the same id.
 */
static void on_fork(void *context, const struct event *event)
{
	struct tasks *tasks = context;
	struct field_key key = event_has(event, tasks->keys.forked) ?
				       tasks->keys.forked :
				       tasks->keys.created.tid;
	s32 tid = event_int(event, key);
	struct task *child = tid > 0 ? find(tasks, tid) : NULL, *parent;

	if (tid <= 0 || (child && child->is_new))
		return;
	/* Without the first two events, a migration may have named the child. */
	if (child && !(tasks->ops->switched && child->state == TASK_UNSEEN))
		tasks_end(tasks, child);
	parent = tasks_current(tasks, event);
	child = get(tasks, event, tid);
	child->is_new = true;
	child->is_of_command |= parent->is_of_command;
	child->is_32_bit = parent->is_32_bit;
	child->tgid = event_number(event, tasks->keys.clone_flags) &
				      CLONE_THREAD ?
			      parent->tgid :
			      tid;
	take_name(tasks, child, event, tasks->keys.created.comm);
	choose(tasks, child);
}

/* Some kernels leave the id out of this event. */
static void on_rename(void *context, const struct event *event)
{
	struct tasks *tasks = context;
	struct task_keys keys = tasks->keys.renamed;

	if (event_has(event, keys.tid))
		tasks_named_in(tasks, event, keys);
	else
		take_name(tasks, tasks_current(tasks, event), event, keys.comm);
}

static void begin_command(struct tasks *tasks)
{
	struct task *command = find(tasks, tasks->scan->query->command_pid);

	tasks->has_command_begun = true;
	if (command)
		choose(tasks, command);
}

/* A thread that calls exec takes the id of its process's first thread. */
static void on_exec(void *context, const struct event *event)
{
	struct tasks *tasks = context;
	s32 tid = event_int(event, tasks->keys.pid);
	s32 old_tid = event_int(event, tasks->keys.old_pid);
	struct task *task, *leader;

	if (tid == tasks->scan->query->command_pid)
		begin_command(tasks);
	if (tid <= 0 || old_tid <= 0 || old_tid == tid)
		return;
	task = get(tasks, event, old_tid);
	leader = find(tasks, tid);
	if (leader) {
		/* The rename came earlier, and already had the new id. */
		set_name(tasks, task, leader->comm, RINGTAP_COMM_SIZE);
		tasks_end(tasks, leader);
	}
	unlist(tasks, task);
	task->key = task->tid = task->tgid = tid;
	map_add(&tasks->by_key, &task->key, sizeof(task->key), task);
	choose(tasks, task);
}

/*
 * Notes that @task is exiting. It still raises events for a while, and a question
 * without switches does not see when it is gone. So it ends many exits later.
 */
void tasks_note_exit(struct tasks *tasks, struct task *task)
{
	s32 *slot = &tasks->exited[tasks->nr_exits % NR_EXITED_TASKS];
	struct task *oldest;

	if (task->state == TASK_DEAD)
		return;
	oldest = find(tasks, *slot);
	if (oldest && oldest->state == TASK_DEAD)
		tasks_end(tasks, oldest);
	task->state = TASK_DEAD;
	*slot = task->key;
	tasks->nr_exits++;
}

static void on_exit_event(void *context, const struct event *event)
{
	tasks_note_exit(context, tasks_current(context, event));
}

/*
 * The state dump gives each thread's process. It also has the names at the
 * start, which are better than the last names if the trace shows the renames.
 */
static void add_first_tasks(struct tasks *tasks, const struct trace *trace)
{
	bool has_renames = trace_has_class(trace,
					   RENAME_EVENT "," SWITCH_EVENT);
	struct task_names last_names = {};
	struct ringtap_task listed;
	struct strings lines = {};
	struct task *task;
	char **line;

	if (!has_renames)
		task_names_parse(&last_names,
				 buf_text(&trace->texts[TEXT_CMDLINES]));
	strings_split(&lines, buf_text(&trace->texts[TEXT_STATE]), "\n");
	vec_for_each(line, &lines) {
		if (!state_parse_task(*line, &listed) || listed.tid <= 0 ||
		    find(tasks, listed.tid))
			continue;
		task = add(tasks, listed.tid, listed.tid,
			   task_names_find(&last_names, listed.tid) ?:
				   listed.comm);
		task->tgid = listed.tgid;
		choose(tasks, task);
	}
	strings_free(&lines);
	task_names_free(&last_names);
}

static void on_trace(void *context, const struct trace *trace)
{
	struct tasks *tasks = context;
	struct event_class **class;

	vec_for_each(class, &trace->schema.classes)
		if (event_class_is(*class, "sched", "sched_switch"))
			task_states_parse(&tasks->states, *class);
	add_first_tasks(tasks, trace);
	memset(tasks->has_switches, 0, sizeof(tasks->has_switches));
}

static void on_loss(void *context, u32 cpu)
{
	struct tasks *tasks = context;

	tasks->running[cpu] = NULL;
	/* The command's exec may be among the lost events. */
	begin_command(tasks);
}

struct task_keys tasks_make_keys(struct scan *scan, const char *events,
				 const char *tid, const char *comm)
{
	return (struct task_keys){ scan_key(scan, events, tid),
				   scan_key(scan, events, comm) };
}

/* @tasks must be zeroed. Call this before adding listeners that use tasks. */
void tasks_start(struct tasks *tasks, struct scan *scan,
		 const struct task_ops *ops, void *context)
{
	tasks->scan = scan;
	tasks->ops = ops;
	tasks->context = context;
	tasks->keys.prev = tasks_make_keys(scan, SWITCH_EVENT, "prev_pid",
					   "prev_comm");
	tasks->keys.next = tasks_make_keys(scan, SWITCH_EVENT, "next_pid",
					   "next_comm");
	tasks->keys.created = tasks_make_keys(scan, "all", "pid", "comm");
	tasks->keys.renamed = tasks_make_keys(scan, RENAME_EVENT, "pid",
					      "newcomm");
	tasks->keys.prev_state = scan_key(scan, SWITCH_EVENT, "prev_state");
	tasks->keys.clone_flags = scan_key(scan, NEWTASK_EVENT, "clone_flags");
	tasks->keys.forked = scan_key(scan, "sched:", "child_pid");
	tasks->keys.pid = scan_key(scan, "sched:", "pid");
	tasks->keys.old_pid = scan_key(scan, "sched:", "old_pid");

	scan_listen(scan, (struct listener){ tasks, RENAME_EVENT, on_rename,
					     on_trace, on_loss });
	scan_listen(scan,
		    (struct listener){
			    tasks,
			    NEWTASK_EVENT
			    ",sched:sched_process_fork,sched:sched_wakeup_new",
			    on_fork });
	scan_listen(scan, (struct listener){ tasks, "sched:sched_process_exec",
					     on_exec });
	if (ops->switched || scan->query->tasks->has_names)
		scan_listen(scan, (struct listener){ tasks, SWITCH_EVENT,
						     on_switch });
	if (!ops->switched)
		scan_listen(scan, (struct listener){ tasks,
						     "sched:sched_process_exit",
						     on_exit_event });
}

static bool lacks_switches(const struct tasks *tasks, u32 cpu)
{
	return !tasks->has_switches[cpu] && !tasks->running[cpu];
}

/* A CPU without switches has run one task all the time, which any event names. */
static void find_running_tasks(struct tasks *tasks)
{
	const struct scan *scan = tasks->scan;
	struct cpu_start *starts __autofree = NULL;
	u64 since = scan->current == scan->traces ? scan->start : 0;
	u32 cpu;

	for (cpu = 0; cpu < scan->nr_cpus; cpu++) {
		const struct cpu_start *start;
		struct task *task;
		s32 key;

		if (!lacks_switches(tasks, cpu))
			continue;
		if (!starts) {
			starts = xzalloc(MAX_CPUS * sizeof(*starts));
			read_cpu_starts(scan->current, scan->query, scan->open,
					starts);
		}
		start = &starts[cpu];
		if (!start->time || (!since && start->time > scan->now))
			continue;
		key = key_of(start->tid, cpu);
		task = find(tasks, key) ?:
			       add(tasks, key, key > 0 ? key : 0, start->comm);
		if (task->state != TASK_UNSEEN)
			continue;
		set_state(tasks, task, TASK_RUNNING, cpu);
		task->switched_at = since ?: start->time;
		tasks->running[cpu] = task;
	}
}

/* Ends all tasks. &tasks.running is the same during each call of &task_ops.ended. */
void tasks_finish(struct tasks *tasks)
{
	VEC(struct task *) ended = {};
	struct task *task;

	if (tasks->ops->switched && tasks->scan->is_done)
		find_running_tasks(tasks);
	while ((task = map_remove_oldest(&tasks->by_key))) {
		announce_end(tasks, task);
		vec_push(&ended, task);
	}
	while (ended.count)
		free(ended.items[--ended.count]);
	free(ended.items);
}

// SPDX-License-Identifier: GPL-2.0-only
/* How often each system call is made, how often it fails, and how long it takes. */
#include "analysis/common/question.h"
#include "analysis/common/syscall_names.h"
#include "analysis/common/tasks.h"

#define RAW_ENTRY "raw_syscalls:sys_enter"
#define RAW_EXIT "raw_syscalls:sys_exit"
#define NAMED_ENTRIES "syscalls:sys_enter_*"
#define NAMED_EXITS "syscalls:sys_exit_*"
#define MAX_ERRNO 4095
#define NR_RECENT_CALLS 1024
/* The exit from an exec of a 32-bit program on x86_64 has the 32-bit number. */
#define I386_EXECVE 11
#define NUMBER_AFTER_SIGRETURN (-1)

/* The calls whose entries and exits do not simply pair up. */
enum call_kind {
	CALL_PLAIN,
	/* It has no exit. */
	CALL_EXIT,
	/* Its exit has no number or no event, and returns a saved register. */
	CALL_SIGRETURN,
	/* Its exit may have another number. */
	CALL_EXEC,
	/* The child has an exit too. */
	CALL_FORK,
};

struct error_count {
	u32 error;
	const char *name;
	u64 count;
};

/**
 * struct call_row - one system call
 * @row: its name and durations
 * @key: its number, and in bit 32 whether 32-bit programs make it
 * @kind: how its events pair up
 * @has_name: its name is more than its number
 * @errors: how often it has failed
 * @by_error: the same, for each error
 * @main_error: the most frequent error, for the table
 */
struct call_row {
	struct row row;
	u64 key;
	enum call_kind kind;
	bool has_name;
	u64 errors;
	VEC(struct error_count) by_error;
	char *main_error;
};

/* A trace may have each call twice: as a raw event, and as a named one. */
enum event_set {
	NO_EVENT,
	RAW_EVENT,
	NAMED_EVENT,
};

/**
 * struct calling_task - a task's state
 * @task: the common part
 * @call: the call that it is in, or NULL
 * @changed_at: the time of its last entry or exit, or 0
 * @last_set: the set that the event of that entry or exit was from
 * @cpu: the CPU of its last entry
 */
struct calling_task {
	struct task task;
	struct call_row *call;
	u64 changed_at;
	enum event_set last_set;
	u32 cpu;
};

struct syscalls {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	u32 architecture;
	struct map rows;
	struct call_row *recent[NR_RECENT_CALLS];
	struct field_key raw_number, number, old_number, result;
};

static enum call_kind kind_of(const char *name)
{
	if (streq(name, "exit") || streq(name, "exit_group"))
		return CALL_EXIT;
	if (strstr(name, "sigreturn"))
		return CALL_SIGRETURN;
	if (starts_with(name, "execve"))
		return CALL_EXEC;
	if (starts_with(name, "clone") || strstr(name, "fork"))
		return CALL_FORK;
	return CALL_PLAIN;
}

static void set_name(struct call_row *call, const char *name)
{
	const char *suffix = call->key >> 32 ? " (32-bit)" : "";

	free(call->row.name);
	call->has_name = name;
	call->kind = name ? kind_of(name) : CALL_PLAIN;
	call->row.name = name ? xasprintf("%s%s", name, suffix) :
				xasprintf("syscall_%d%s", (s32)call->key,
					  suffix);
}

static struct call_row *add_call(struct syscalls *syscalls, u64 key)
{
	struct call_row *call = xzalloc(sizeof(*call));
	char *name __autofree =
		syscall_name(key >> 32 ? architecture_by_name("x86") :
					 syscalls->architecture,
			     (s32)key);

	call->key = key;
	set_name(call, name);
	map_add(&syscalls->rows, &key, sizeof(key), call);
	return call;
}

static __always_inline s32 read_number(const struct syscalls *syscalls,
				       const struct event *event,
				       enum event_set set)
{
	if (set == RAW_EVENT)
		return (s32)event_number(event, syscalls->raw_number);
	return (s32)event_number(event, event_has(event, syscalls->number) ?
						syscalls->number :
						syscalls->old_number);
}

/* A named event gives the name of a call that the table lacks. */
static __always_inline struct call_row *find_call(struct syscalls *syscalls,
						  const struct task *task,
						  const struct event *event,
						  enum event_set set)
{
	u32 number = read_number(syscalls, event, set);
	u64 key = (u64)task->is_32_bit << 32 | number;
	struct call_row **call = &syscalls->recent[number % NR_RECENT_CALLS];

	if (unlikely(!*call || (*call)->key != key))
		*call = map_find(&syscalls->rows, &key, sizeof(key)) ?:
				add_call(syscalls, key);
	if (set == NAMED_EVENT && unlikely(!(*call)->has_name))
		set_name(*call,
			 strchr(event->class->name + strlen("sys_"), '_') + 1);
	return *call;
}

static void leave_out(struct syscalls *syscalls,
		      const struct calling_task *caller, u32 cpu)
{
	if (caller->task.is_chosen)
		scan_leave_out(syscalls->scan, caller->changed_at, cpu,
			       &syscalls->answer->left_out);
}

static bool awaits_exit(const struct calling_task *caller)
{
	return caller->call && caller->call->kind != CALL_EXIT &&
	       caller->call->kind != CALL_SIGRETURN;
}

/* Many tasks are in one call through a whole trace. It is news only if asked for. */
static void add_cut(struct syscalls *syscalls,
		    const struct calling_task *caller)
{
	const struct task *task = &caller->task;

	if (task->is_chosen && query_has_tasks(syscalls->scan->query))
		answer_add_cut(syscalls->answer, caller->changed_at,
			       caller->cpu, "%s-%d was in %s", task->comm,
			       task->tid, caller->call->row.name);
}

static struct calling_task *find_caller(struct syscalls *syscalls,
					const struct event *event)
{
	return container_of(tasks_current(&syscalls->tasks, event),
			    struct calling_task, task);
}

static __always_inline void enter(struct syscalls *syscalls,
				  const struct event *event, enum event_set set)
{
	struct calling_task *caller = find_caller(syscalls, event);
	struct call_row *call;

	/* A task makes no call after its exit, so this one has only the same id. */
	if (unlikely(caller->task.state == TASK_DEAD) &&
	    (!caller->call || caller->last_set == set)) {
		tasks_end(&syscalls->tasks, &caller->task);
		caller = find_caller(syscalls, event);
	}
	call = find_call(syscalls, &caller->task, event, set);
	if (unlikely(caller->call)) {
		if (caller->call == call && caller->last_set != set)
			return;
		if (awaits_exit(caller))
			leave_out(syscalls, caller, caller->cpu);
	}
	if (unlikely(call->kind == CALL_EXIT))
		tasks_note_exit(&syscalls->tasks, &caller->task);
	caller->call = call;
	caller->cpu = event->cpu;
	caller->changed_at = syscalls->scan->now;
	caller->last_set = set;
}

static void count_error(const struct syscalls *syscalls, struct call_row *call,
			u32 error)
{
	struct error_count *known;

	call->errors++;
	vec_for_each(known, &call->by_error) {
		if (known->error == error) {
			known->count++;
			return;
		}
	}
	vec_push(&call->by_error,
		 (struct error_count){
			 error, error_name(syscalls->architecture, error), 1 });
}

static __always_inline void count(struct syscalls *syscalls,
				  const struct calling_task *caller, u32 cpu,
				  s64 result)
{
	const struct scan *scan = syscalls->scan;
	struct call_row *call = caller->call;

	if (!caller->task.is_chosen ||
	    !scan_accepts(scan, caller->changed_at, cpu,
			  &syscalls->answer->left_out)) {
		add_cut(syscalls, caller);
		return;
	}
	answer_count(syscalls->answer, &call->row,
		     scan->now - caller->changed_at);
	if (result < 0 && result >= -MAX_ERRNO)
		count_error(syscalls, call, -result);
}

/* After a loss, the exit with @number may be from another call than the exec. */
static void note_new_program(const struct syscalls *syscalls,
			     struct calling_task *caller, s32 number)
{
	caller->task.is_32_bit =
		number == I386_EXECVE &&
		syscalls->architecture == architecture_by_name("x86_64") &&
		!scan_has_loss_since(syscalls->scan, caller->changed_at,
				     caller->cpu);
}

static __always_inline void leave(struct syscalls *syscalls,
				  const struct event *event, enum event_set set)
{
	struct calling_task *caller = find_caller(syscalls, event);
	const struct call_row *call = caller->call;
	s64 result = (s64)event_number(event, syscalls->result);
	s32 number = read_number(syscalls, event, set);

	if (unlikely(!call) && caller->last_set && caller->last_set != set) {
		caller->last_set = NO_EVENT;
		return;
	}
	if (likely(call &&
		   (number == (s32)call->key || call->kind == CALL_EXEC)))
		count(syscalls, caller, event->cpu,
		      call->kind == CALL_SIGRETURN ? 0 : result);
	else if (call && number == NUMBER_AFTER_SIGRETURN)
		count(syscalls, caller, event->cpu, 0);
	else if (call || result ||
		 find_call(syscalls, &caller->task, event, set)->kind !=
			 CALL_FORK)
		leave_out(syscalls, caller, event->cpu);

	if (unlikely(call && call->kind == CALL_EXEC) && !result)
		note_new_program(syscalls, caller, number);
	caller->call = NULL;
	caller->changed_at = syscalls->scan->now;
	caller->last_set = set;
}

static void on_raw_entry(void *context, const struct event *event)
{
	enter(context, event, RAW_EVENT);
}

static void on_raw_exit(void *context, const struct event *event)
{
	leave(context, event, RAW_EVENT);
}

static void on_named_entry(void *context, const struct event *event)
{
	enter(context, event, NAMED_EVENT);
}

static void on_named_exit(void *context, const struct event *event)
{
	leave(context, event, NAMED_EVENT);
}

static void on_task_end(void *context, struct task *task)
{
	struct calling_task *caller = container_of(task, struct calling_task,
						   task);

	if (!awaits_exit(caller))
		return;
	leave_out(context, caller, caller->cpu);
	if (task->state != TASK_DEAD)
		add_cut(context, caller);
}

static void on_trace(void *context, const struct trace *trace)
{
	struct syscalls *syscalls = context;
	const char *given = syscalls->scan->query->architecture;

	syscalls->architecture = given ? architecture_by_name(given) :
					 architecture_of(trace);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops ops = { sizeof(struct calling_task),
					     .ended = on_task_end };
	struct syscalls *syscalls = state;

	syscalls->scan = scan;
	syscalls->answer = answer;
	tasks_start(&syscalls->tasks, scan, &ops, syscalls);
	syscalls->raw_number = scan_key(scan, "raw_syscalls:", "id");
	syscalls->number = scan_key(scan, "syscalls:", "__syscall_nr");
	syscalls->old_number = scan_key(scan, "syscalls:", "nr");
	syscalls->result = scan_key(scan, "*syscalls:", "ret");
	scan_listen(scan, (struct listener){ syscalls, RAW_ENTRY, on_raw_entry,
					     on_trace });
	scan_listen(scan, (struct listener){ syscalls, RAW_EXIT, on_raw_exit });
	scan_listen(scan, (struct listener){ syscalls, NAMED_ENTRIES,
					     on_named_entry });
	scan_listen(scan,
		    (struct listener){ syscalls, NAMED_EXITS, on_named_exit });
}

static char *name_error(const struct error_count *error)
{
	return error->name ? xstrdup(error->name) :
			     xasprintf("%u", error->error);
}

static void add_row(struct syscalls *syscalls, struct call_row *call)
{
	const struct error_count *error, *most = call->by_error.items;

	vec_for_each(error, &call->by_error)
		most = error->count > most->count ? error : most;
	if (most)
		call->main_error = name_error(most);
	answer_add_row(syscalls->answer, &call->row);
}

static void finish(void *state)
{
	struct syscalls *syscalls = state;
	bool lacks_names = false;
	struct call_row *call;

	tasks_finish(&syscalls->tasks);
	while ((call = map_remove_oldest(&syscalls->rows))) {
		lacks_names |= call->row.durations.count && !call->has_name;
		if (call->row.durations.count)
			add_row(syscalls, call);
		else
			answer_drop_row(syscalls->answer, &call->row);
	}
	if (lacks_names && syscalls->architecture == UNKNOWN_ARCHITECTURE)
		strings_add(
			&syscalls->answer->notes,
			"The trace's architecture is unknown; --arch ARCH gives the calls their names.");
}

static void add_json(struct json_object *object, const struct row *row,
		     const struct answer *answer)
{
	const struct call_row *call = container_of(row, const struct call_row,
						   row);
	struct json_object *errors = json_add_object(object, "by_error");
	const struct error_count *error;

	vec_for_each(error, &call->by_error) {
		char *name __autofree = name_error(error);

		json_add_u64(errors, name, error->count);
	}
	json_add_s64(object, "number", (s32)call->key);
}

static void free_row(struct row *row)
{
	struct call_row *call = container_of(row, struct call_row, row);

	free(call->by_error.items);
	free(call->main_error);
}

const struct question syscalls_question = {
	.name = "syscalls",
	.summary = "the count, errors and time of each system call",
	.own_options = "--arch --cgroup",
	.flags = QUESTION_OWN_EVENTS,
	.needs = {
		.events = { RAW_ENTRY "," NAMED_ENTRIES, RAW_EXIT "," NAMED_EXITS },
		.record_options = "-e raw_syscalls " RECORD_TASKS,
	},
	.layout = {
		.title = "System calls",
		.intervals = "system calls",
		.list_key = "syscalls",
		.columns = {
			TOTAL_COLUMN,
			WORST_COLUMN,
			COUNT_COLUMN,
			{ "Errors", "errors", COLUMN_NUMBER, offsetof(struct call_row, errors) },
			{ "Call", "name", COLUMN_TEXT, IN_ROW(name) },
			{ "Errors: mostly", NULL, COLUMN_TEXT, offsetof(struct call_row, main_error) },
		},
		.add_json = add_json,
		.free_row = free_row,
	},
	.state_size = sizeof(struct syscalls),
	.start = start,
	.finish = finish,
};

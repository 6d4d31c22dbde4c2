// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/tasks.h"
#include "model/state.h"

static struct task *find_or_add(struct perfetto_machine *machine, s32 tid)
{
	struct task *task = map_find(&machine->tasks, &tid, sizeof(tid));

	if (task)
		return task;
	task = xzalloc(sizeof(*task));
	task->tid = tid;
	map_add(&machine->tasks, &tid, sizeof(tid), task);
	return task;
}

static void keep_name(struct task *task, const char *name, size_t length)
{
	memcpy(task->name, name, length);
	task->name[length] = '\0';
}

void tasks_read_state(struct perfetto_machine *machine)
{
	struct strings lines = {};
	struct ringtap_task dumped;
	struct task *task;
	char **line;

	strings_split(&lines, buf_text(&machine->trace->texts[TEXT_STATE]),
		      "\n");
	vec_for_each(line, &lines) {
		if (!state_parse_task(*line, &dumped))
			continue;
		task = find_or_add(machine, dumped.tid);
		task->tgid = dumped.tgid;
		task->ppid = dumped.ppid;
		keep_name(task, dumped.comm, strlen(dumped.comm));
	}
	strings_free(&lines);
}

/* Perfetto keeps no order among packets and events that have the same time. */
static void add_before_event(const struct place *place, Pf__Packet *packet)
{
	packet_set_time(packet, place->time - !!place->time);
	machine_add_packet(place->machine, packet);
}

/*
 * A name in a Family would hide all later names of the thread. This packet has
 * no such effect, and it also names the process of a main thread.
 */
static void write_name(const struct place *place, const struct task *task)
{
	Pf__ThreadName name = PF__THREAD_NAME__INIT;
	Pf__Packet packet = PF__PACKET__INIT;

	name.tid = task->tid;
	name.name = visible_name(task->name, sizeof(task->name));
	packet.thread_name = &name;
	add_before_event(place, &packet);
	free(name.name);
}

static void write_family(const struct place *place, const struct task *task)
{
	char *name __autofree = visible_name(task->name, sizeof(task->name));
	Pf__Family__Process process = PF__FAMILY__PROCESS__INIT;
	Pf__Family__Thread thread = PF__FAMILY__THREAD__INIT;
	Pf__Family family = PF__FAMILY__INIT;
	Pf__Packet packet = PF__PACKET__INIT;

	thread.tid = task->tid;
	thread.pid = process.pid = task->tgid;
	process.parent = task->ppid;
	process.name = name;
	family.thread = &thread;
	family.process = task->tid == task->tgid ? &process : NULL;
	packet.family = &family;
	add_before_event(place, &packet);
}

/* Perfetto shows one name for a thread, so its last name is the best one. */
static void announce(const struct place *place, struct task *task)
{
	const char *last_name;

	if (task->is_announced || task->tid <= 0)
		return;
	task->is_announced = true;
	last_name = event_task_name(place->event, task->tid);
	if (last_name)
		keep_name(task, last_name, strlen(last_name));
	if (task->tgid > 0)
		write_family(place, task);
	if (*task->name)
		write_name(place, task);
}

/* Announces the thread and its process, unless that has been done. */
struct task *tasks_find(const struct place *place, s32 tid)
{
	struct task *task = find_or_add(place->machine, tid);

	if (unlikely(!task->is_announced)) {
		if (task->tgid > 0)
			announce(place,
				 find_or_add(place->machine, task->tgid));
		announce(place, task);
	}
	return task;
}

/* Call this with a name from an event. It writes a name that has changed. */
void tasks_set_name(const struct place *place, struct task *task,
		    const char *name, size_t size)
{
	size_t length = strnlen(name, min_u64(size, sizeof(task->name) - 1));

	if (task->tid <= 0 || !length ||
	    (!task->name[length] && !memcmp(task->name, name, length)))
		return;
	keep_name(task, name, length);
	write_name(place, task);
}

/*
 * Call this when a thread is created or freed, because its id can be used again.
 * Perfetto learns a new thread's process from task_newtask.
 */
void tasks_restart(const struct place *place, s32 tid)
{
	*find_or_add(place->machine, tid) = (struct task){ .tid = tid };
}

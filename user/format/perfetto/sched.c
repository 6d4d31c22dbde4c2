// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/sched.h"
#include "format/perfetto/tasks.h"

#define MAX_COMPACT 2048
#define NR_FULL_AFTER_TIE 1000
/* The index of prev_state among the values of a switch. */
#define STATE_COLUMN 3

/* The switches, or the wake-ups, that have not been written yet. */
struct compact_events {
	size_t count;
	u64 last_time;
	uint64_t time[MAX_COMPACT];
	s32 tid[MAX_COMPACT];
	s32 prio[MAX_COMPACT];
	u32 name[MAX_COMPACT];
};

/**
 * struct sched_cpu - the scheduler's events of one CPU, since its last loss
 * @has_switched: there was a switch, so that @tid and @prio are valid
 * @tid: the running thread
 * @prio: its priority when it began to run
 * @time: the time of the last switch or wake-up
 * @nr_full: this many more events get the full form
 * @names: the names that @switches and @wakings refer to
 * @name_indexes: the index of each of them
 * @switches: the switches
 * @states: their prev_state
 * @wakings: the wake-ups
 * @target_cpus: their target_cpu
 * @flags: their common_flags, which show whether an interrupt woke the thread
 */
struct sched_cpu {
	bool has_switched;
	s32 tid;
	s32 prio;
	u64 time;
	u32 nr_full;
	struct strings names;
	struct map name_indexes;
	struct compact_events switches;
	int64_t states[MAX_COMPACT];
	struct compact_events wakings;
	s32 target_cpus[MAX_COMPACT];
	u32 flags[MAX_COMPACT];
};

void sched_keys_init(struct sched_keys *keys, struct event_reader *reader)
{
	const char *switches = "sched:sched_switch";
	const char *wakings = "sched:sched_wak*";

	*keys = (struct sched_keys){
		.prev_comm = event_reader_key(reader, switches, "prev_comm"),
		.prev_pid = event_reader_key(reader, switches, "prev_pid"),
		.prev_prio = event_reader_key(reader, switches, "prev_prio"),
		.prev_state = event_reader_key(reader, switches, "prev_state"),
		.next_comm = event_reader_key(reader, switches, "next_comm"),
		.next_pid = event_reader_key(reader, switches, "next_pid"),
		.next_prio = event_reader_key(reader, switches, "next_prio"),
		.comm = event_reader_key(reader, wakings, "comm"),
		.pid = event_reader_key(reader, wakings, "pid"),
		.prio = event_reader_key(reader, wakings, "prio"),
		.target_cpu = event_reader_key(reader, wakings, "target_cpu"),
		.success = event_reader_key(reader, wakings, "success"),
	};
}

static void describe_switches(Pf__Compact *compact, struct sched_cpu *sched)
{
	struct compact_events *events = &sched->switches;

	compact->n_switch_time = compact->n_switch_state =
		compact->n_switch_tid = compact->n_switch_prio =
			compact->n_switch_name = events->count;
	compact->switch_time = events->time;
	compact->switch_state = sched->states;
	compact->switch_tid = events->tid;
	compact->switch_prio = events->prio;
	compact->switch_name = events->name;
}

static void describe_wakings(Pf__Compact *compact, struct sched_cpu *sched)
{
	struct compact_events *events = &sched->wakings;

	compact->n_waking_time = compact->n_waking_tid = compact->n_waking_cpu =
		compact->n_waking_prio = compact->n_waking_name =
			compact->n_waking_flags = events->count;
	compact->waking_time = events->time;
	compact->waking_tid = events->tid;
	compact->waking_cpu = sched->target_cpus;
	compact->waking_prio = events->prio;
	compact->waking_name = events->name;
	compact->waking_flags = sched->flags;
}

/* Perfetto reads only one Compact in a bundle, so this ends the bundle. */
static void write_compact(const struct perfetto_machine *machine,
			  struct machine_cpu *cpu)
{
	Pf__Compact compact = PF__COMPACT__INIT;
	Pf__Bundle part = PF__BUNDLE__INIT;
	struct sched_cpu *sched = cpu->sched;

	if (!sched->names.count)
		return;
	compact.n_names = sched->names.count;
	compact.names = sched->names.items;
	describe_switches(&compact, sched);
	describe_wakings(&compact, sched);
	part.compact = &compact;
	machine_add_to_bundle(machine, cpu, &part);
	machine_end_bundle(machine, cpu);

	strings_free(&sched->names);
	map_clear(&sched->name_indexes, free);
	sched->switches.count = sched->wakings.count = 0;
	sched->switches.last_time = sched->wakings.last_time = 0;
}

static u32 find_name(struct sched_cpu *sched, const char *name, size_t size)
{
	size_t length = strnlen(name, size);
	u32 *index = map_find(&sched->name_indexes, name, length);

	if (!index) {
		index = xzalloc(sizeof(*index));
		*index = sched->names.count;
		map_add(&sched->name_indexes, name, length, index);
		vec_push(&sched->names, visible_name(name, length));
	}
	return *index;
}

/* A thread, as an event describes it. */
struct thread {
	s32 tid;
	s32 prio;
	const char *name;
	size_t name_size;
};

/* Also tells Perfetto about the thread, if it is new or has a new name. */
static struct thread read_thread(const struct place *place,
				 struct field_key tid, struct field_key prio,
				 struct field_key name)
{
	struct thread thread = { event_int(place->event, tid),
				 event_int(place->event, prio) };

	thread.name = event_characters(place->event, name, &thread.name_size) ?:
			      "";
	if (thread.tid)
		tasks_set_name(place, tasks_find(place, thread.tid),
			       thread.name, thread.name_size);
	return thread;
}

/* The caller has set the other values at the index @events->count. */
static void add_compact(const struct place *place,
			struct compact_events *events, struct thread thread)
{
	size_t at = events->count++;

	events->time[at] = place->time - events->last_time;
	events->last_time = place->time;
	events->tid[at] = thread.tid;
	events->prio[at] = thread.prio;
	events->name[at] = find_name(place->cpu->sched, thread.name,
				     thread.name_size);
	if (events->count == MAX_COMPACT)
		write_compact(place->machine, place->cpu);
}

/*
 * Returns true if an event that @tid raised can be compact. Perfetto keeps the
 * order of events with the same time only in the full form. After two such events
 * the clock is known to be coarse, so more of them are to be expected.
 */
static bool can_be_compact(const struct place *place, s32 tid)
{
	struct sched_cpu *sched = place->cpu->sched;

	if (unlikely(!sched))
		sched = place->cpu->sched = xzalloc(sizeof(*sched));
	else if (unlikely(place->time <= sched->time))
		sched->nr_full = NR_FULL_AFTER_TIE;
	sched->time = place->time;
	if (unlikely(sched->nr_full)) {
		sched->nr_full--;
		return false;
	}
	return sched->has_switched && sched->tid == tid;
}

/*
 * Perfetto reads prev_state by the kernel's version, and guesses where that is
 * missing or before 4.2. Returns the value for which it shows the letters that
 * the kernel prints. If the format does not tell those, the value stays.
 */
static u64 translate_state(const struct task_states *states, u32 old_preempted,
			   u64 state)
{
	const char *letters = old_preempted ? "SDTtXZxKWPN" : "SDTtXZPI";
	u64 result = 0, left = state & states->sleeping;

	if (states->sleeping == ~0ull)
		return state;
	if (!state)
		return 0;
	if (!left)
		return old_preempted ?: 0x100;
	for (; left; left &= left - 1) {
		char letter = task_states_letter(states, left);
		const char *found = strchr(letters, letter);

		if (found)
			result |= 1 << (found - letters);
		else if (letter == 'I')
			result |= 0x402; /* That is D and N. */
		else if (letter == 'x')
			result |= 0x10; /* That is X. */
	}
	/* Whatever the other bits mean, the thread is asleep. */
	return result ?: 1;
}

void sched_add_switch(const struct sched_keys *keys,
		      const struct task_states *states,
		      struct payload_encoder *full, const struct place *place)
{
	struct thread prev = read_thread(place, keys->prev_pid, keys->prev_prio,
					 keys->prev_comm);
	struct thread next = read_thread(place, keys->next_pid, keys->next_prio,
					 keys->next_comm);
	u64 state =
		translate_state(states, place->machine->old_preempted,
				event_number(place->event, keys->prev_state));
	bool is_compact = can_be_compact(place, prev.tid);
	struct sched_cpu *sched = place->cpu->sched;

	if (is_compact && prev.prio == sched->prio) {
		sched->states[sched->switches.count] = (s64)state;
		add_compact(place, &sched->switches, next);
	} else {
		payload_read(full, place)[STATE_COLUMN].number = state;
		payload_write(full, place);
	}
	sched->has_switched = true;
	sched->tid = next.tid;
	sched->prio = next.prio;
}

void sched_add_waking(const struct sched_keys *keys,
		      struct payload_encoder *full, const struct place *place)
{
	const struct event *event = place->event;
	struct thread woken = read_thread(place, keys->pid, keys->prio,
					  keys->comm);
	struct sched_cpu *sched;

	if (!can_be_compact(place, event_tid(event))) {
		payload_copy(full, place);
		return;
	}
	sched = place->cpu->sched;
	sched->target_cpus[sched->wakings.count] = event_int(event,
							     keys->target_cpu);
	sched->flags[sched->wakings.count] =
		(u8)event->record.data[RECORD_FLAGS];
	add_compact(place, &sched->wakings, woken);
}

void sched_end(const struct perfetto_machine *machine, struct machine_cpu *cpu)
{
	if (cpu->sched)
		write_compact(machine, cpu);
	free(cpu->sched);
	cpu->sched = NULL;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the output that belongs to one machine, with its CPUs. */
#ifndef RINGTAP_FORMAT_PERFETTO_MACHINE_H
#define RINGTAP_FORMAT_PERFETTO_MACHINE_H

#include "format/perfetto/packet_file.h"
#include "model/event.h"
#include "report/machine_symbols.h"
#include "util/map.h"

/* Perfetto refuses a whole trace if it has a higher CPU number. */
#define PERFETTO_MAX_CPUS 1024

/**
 * struct machine_cpu - one CPU
 * @number: its number
 * @bundle: the encoded parts of the bundle that is being filled
 * @sched: belongs to sched.c
 * @task: the result of the last tasks_current(), or NULL
 * @lost: the events that it has lost, as far as they are counted
 * @has_loss_track: the output has the track that shows its losses
 * @loss_end: the time at which the last slice on that track ends
 */
struct machine_cpu {
	u32 number;
	struct buf bundle;
	struct sched_cpu *sched;
	struct task *task;
	u64 lost;
	bool has_loss_track;
	u64 loss_end;
};

/**
 * struct perfetto_machine - one machine, or one boot of it
 * @id: its number in the output; the first machine is 0
 * @trace: has its texts; see &event.machine
 * @file: the output
 * @symbols: names its addresses
 * @symbol_ids: for each address that the output has a symbol for, the symbol's id
 * @nr_symbols: the highest of those ids
 * @nr_declared: the number of payloads that the output has declared for it
 * @has_call_names: Perfetto knows the system calls of its architecture
 * @old_preempted: If Perfetto takes its kernel to be older than Linux 4.14, the
 *                 value of prev_state that it shows as R+. Otherwise 0.
 * @tasks: belongs to tasks.c
 * @cpus: indexed by number; NULL for a CPU that has had no event
 */
struct perfetto_machine {
	u32 id;
	const struct trace *trace;
	struct packet_file *file;
	struct machine_symbols *symbols;
	struct map symbol_ids;
	u64 nr_symbols;
	u32 nr_declared;
	bool has_call_names;
	u32 old_preempted;
	struct map tasks;
	struct machine_cpu *cpus[PERFETTO_MAX_CPUS];
};

/* An event on its way to the output. @time is its event_time(). */
struct place {
	const struct event *event;
	struct perfetto_machine *machine;
	struct machine_cpu *cpu;
	u64 time;
};

void machine_describe(struct perfetto_machine *machine);
struct machine_cpu *machine_cpu(struct perfetto_machine *machine, u32 number);
void machine_add_packet(const struct perfetto_machine *machine,
			Pf__Packet *packet);
void machine_add_to_bundle(const struct perfetto_machine *machine,
			   struct machine_cpu *cpu, const Pf__Bundle *part);
void machine_add_event(const struct place *place, Pf__Event *event);
void machine_end_bundle(const struct perfetto_machine *machine,
			struct machine_cpu *cpu);
u64 machine_symbol_id(struct perfetto_machine *machine, u64 address);
void machine_free(struct perfetto_machine *machine);

char *visible_name(const char *text, size_t size);

#endif /* RINGTAP_FORMAT_PERFETTO_MACHINE_H */

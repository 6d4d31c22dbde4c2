/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes switches and wake-ups. The compact form leaves out the running thread,
 * which Perfetto takes from the CPU's previous switch. An event gets the full
 * form whenever that would be wrong.
 */
#ifndef RINGTAP_FORMAT_PERFETTO_SCHED_H
#define RINGTAP_FORMAT_PERFETTO_SCHED_H

#include "format/perfetto/payload.h"
#include "model/event_reader.h"
#include "schema/task_states.h"

struct sched_keys {
	struct field_key prev_comm, prev_pid, prev_prio, prev_state;
	struct field_key next_comm, next_pid, next_prio;
	struct field_key comm, pid, prio, target_cpu, success;
};

void sched_keys_init(struct sched_keys *keys, struct event_reader *reader);
/* @full encodes the full form. */
void sched_add_switch(const struct sched_keys *keys,
		      const struct task_states *states,
		      struct payload_encoder *full, const struct place *place);
void sched_add_waking(const struct sched_keys *keys,
		      struct payload_encoder *full, const struct place *place);
/* Call this at a loss, and at the end. It frees &machine_cpu.sched. */
void sched_end(const struct perfetto_machine *machine, struct machine_cpu *cpu);

#endif /* RINGTAP_FORMAT_PERFETTO_SCHED_H */

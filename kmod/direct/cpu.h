/* SPDX-License-Identifier: GPL-2.0-only */
/* The direct lane's state for one CPU. probe.h has the rules for its use. */
#ifndef RINGTAP_DIRECT_CPU_H
#define RINGTAP_DIRECT_CPU_H

#include <asm/local.h>

#include "../stream.h"
#include "probe.h"

#define DIRECT_BACKLOG_SIZE SZ_8K
/*
 * Extra space after each record. Some kernels measure a string and then copy it
 * without a limit, so the copy overruns if the string grew in between.
 */
#define DIRECT_SLACK SZ_2K
/* This allows for a probe, a tracepoint inside it, and both again in an NMI. */
#define DIRECT_MAX_DEPTH 4

/**
 * struct ringtap_probe_call - the state of a running probe
 * @dc: the state of the probe's CPU
 * @event: the event that is being recorded
 * @irqflags: the interrupt flags to restore
 * @time: timestamp of the event
 * @flags: the event's flags when the probe began
 * @is_owner: this is the outermost probe, which may write to the stream
 * @record: where the probe builds the record, and then its stacks
 */
struct ringtap_probe_call {
	struct ringtap_direct_cpu *dc;
	const struct ringtap_direct_event *event;
	unsigned long irqflags;
	u64 time;
	u32 flags;
	bool is_owner;
	u8 record[DIRECT_MAX_RECORD + DIRECT_SLACK] __aligned(8);
};

static __always_inline struct ringtap_probe_call *
ringtap_probe_call_of(void *record)
{
	return container_of(record, struct ringtap_probe_call, record);
}

struct ringtap_direct_scratch {
	struct ringtap_probe_call calls[DIRECT_MAX_DEPTH];
	u8 backlog[DIRECT_BACKLOG_SIZE + RINGTAP_OVERRUN] __aligned(8);
};

/*
 * ringtap_direct_cpu.state holds the nesting depth and the size of the backlog
 * in one word, so that an NMI always sees a consistent pair.
 */
#define DIRECT_DEPTH_BITS 8
#define DIRECT_DEPTH(state) ((state) & ((1 << DIRECT_DEPTH_BITS) - 1))
#define DIRECT_BACKLOG(state) ((state) >> DIRECT_DEPTH_BITS)

enum ringtap_cpu_mode {
	DIRECT_OFF,
	DIRECT_ON,
	/* Only general probes record, and only while the instance's ring is on. */
	DIRECT_FOLLOWS_RING,
};

/**
 * struct ringtap_direct_cpu - the direct lane's state for one CPU
 * @state: number of running probes, and number of bytes in the backlog
 * @mode: an &enum ringtap_cpu_mode, which says whether probes on this CPU record
 * @selected: this CPU is in the recording's CPU mask
 * @scratch: memory in which records are built before they are encoded
 * @stream: the stream, which only the outermost probe writes to
 * @nested_lost: events that nested probes lost, not yet counted in @stream
 * @switched_to: the next task of the last sched_switch; used only by the
 *               function tracers
 */
struct ringtap_direct_cpu {
	local_t state;
	u8 mode;
	bool selected;
	struct ringtap_direct_scratch *scratch;
	struct ringtap_stream stream;
	local_t nested_lost;
	const struct task_struct *switched_to;
};

void ringtap_probe_count_nested_lost(struct ringtap_direct_cpu *dc);
void __cold ringtap_probe_leave_slow(struct ringtap_direct_cpu *dc,
				     unsigned long irqflags);

/* Interrupts must be disabled. */
static __always_inline enum ringtap_cpu_mode
ringtap_cpu_mode(const struct ringtap_direct_cpu *dc)
{
	/*
	 * The loads of dc->scratch and of the stream must not pass this load,
	 * or the probe could use them before they are initialised. Pairs with
	 * the release in set_modes().
	 */
	return smp_load_acquire(&dc->mode);
}

/*
 * Ends a probe that has incremented @dc->state. If nested probes have left a
 * backlog, the state stays non-zero, so no other probe can become the owner
 * before the backlog is encoded.
 */
static __always_inline void ringtap_probe_leave(struct ringtap_direct_cpu *dc,
						bool is_owner,
						unsigned long irqflags)
{
	/*
	 * The compiler must not move the owner's accesses to the stream and the
	 * scratch memory after the decrement. An NMI could then become the
	 * owner while this event is half written, and corrupt the packet. Pairs
	 * with the increment at the start of each probe. Both run on one CPU,
	 * so a compiler barrier is enough.
	 */
	barrier();
	if (unlikely(!local_dec_and_test(&dc->state)) && is_owner)
		ringtap_probe_leave_slow(dc, irqflags);
	else
		raw_local_irq_restore(irqflags);
}

#endif /* RINGTAP_DIRECT_CPU_H */

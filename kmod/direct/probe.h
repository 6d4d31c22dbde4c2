/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a generated probe does around the kernel's own TP_fast_assign().
 *
 * A probe runs with interrupts off, as relay_write() does, so only an NMI or a
 * tracepoint inside the probe itself can nest. The outermost probe on a CPU
 * owns its stream. A nested one leaves its record in a backlog, which the owner
 * encodes before it lets go. Nothing here locks, sleeps, allocates or wakes.
 */
#ifndef RINGTAP_DIRECT_PROBE_H
#define RINGTAP_DIRECT_PROBE_H

#include <linux/ring_buffer.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/trace_events.h>
#include <asm/local.h>

#include "../stream.h"

/**
 * struct ringtap_probe - a generated probe
 * @system: of its event
 * @name: of its event
 * @function: to register on the tracepoint
 * @fields: the layout of the record that it makes
 * @fixed_size: size of that record without its dynamic arrays
 */
struct ringtap_probe {
	const char *system;
	const char *name;
	void *function;
	const struct trace_event_fields *fields;
	size_t fixed_size;
};

/*
 * The linker makes one array of these, in the order of Kbuild's objects:
 * tracepoints.o marks its start, and probe.o its end.
 */
#define RINGTAP_PROBE_SECTION \
	__used __section(".ringtap_probes") __aligned(sizeof(void *))

extern const struct ringtap_probe ringtap_probes_end;

#define DIRECT_MAX_RECORD SZ_4K
#define DIRECT_BACKLOG_SIZE SZ_8K
/* Some kernels measure a string, then copy it with no bound. It may grow. */
#define DIRECT_SLACK SZ_2K

struct ringtap_direct_scratch {
	u8 record[DIRECT_MAX_RECORD + DIRECT_SLACK] __aligned(8);
	u8 backlog[DIRECT_BACKLOG_SIZE + DIRECT_SLACK] __aligned(8);
};

/* ringtap_direct_cpu.state is one word, so that an NMI sees all or nothing. */
#define DIRECT_DEPTH_BITS 8
#define DIRECT_DEPTH(state) ((state) & ((1 << DIRECT_DEPTH_BITS) - 1))
#define DIRECT_BACKLOG(state) ((state) >> DIRECT_DEPTH_BITS)

/**
 * struct ringtap_direct_cpu - the direct lane on one CPU
 * @stream: written by the outermost probe
 * @state: how many probes are running, and the bytes in the backlog
 * @refused: events that nested probes could not keep; not yet in @stream
 * @scratch: where records are put together
 * @switched_to: the last task switched to; kept for the function tracer alone
 * @open: the gate
 * @selected: the recording covers this CPU
 */
struct ringtap_direct_cpu {
	struct ringtap_stream stream;
	local_t state;
	local_t refused;
	struct ringtap_direct_scratch *scratch;
	const struct task_struct *switched_to;
	bool open;
	bool selected;
};

/**
 * struct ringtap_direct_event - a probe's data; constant once it is registered
 * @cpus: the lane
 * @plan: how to encode the record
 * @clock: a ring buffer to ask for the time; NULL for the monotonic clock
 * @hidden_tgid: the process whose own events are left out; -1 for none
 * @in_place_size: size of the payload, if the record can be assigned right there
 * @pid_filter: ask ftrace whether the task is traced
 * @context: RINGTAP_CONTEXT_* bits
 * @context_size: the bytes that those take
 * @file: the event in the recording's instance, with a reference; for the
 *        function tracer, some other event
 * @source: its hook
 * @direct: its lane
 * @node: in the lane's list
 */
struct ringtap_direct_event {
	struct ringtap_direct_cpu __percpu *cpus;
	struct ringtap_plan *plan;
	struct trace_buffer *clock;
	pid_t hidden_tgid;
	u32 in_place_size;
	bool pid_filter;
	u32 context;
	u32 context_size;
	struct trace_event_file *file;
	const struct ringtap_direct_source *source;
	struct ringtap_direct *direct;
	struct list_head node;
};

/**
 * struct ringtap_direct_source - hooks one kind of event
 * @suits: whether it can serve this event and plan; NULL if the kernel lacks it
 * @attach: hooks the event
 * @detach: unhooks it; probes may run until a grace period has passed
 */
struct ringtap_direct_source {
	bool (*suits)(const struct ringtap_direct_event *event);
	int (*attach)(struct ringtap_direct_event *event);
	void (*detach)(struct ringtap_direct_event *event);
};

/**
 * struct ringtap_probe_call - one run of a probe, on its stack
 * @dc: this CPU
 * @irqflags: to restore
 * @time: of the event
 * @state: &ringtap_direct_cpu.state once this probe had entered
 * @in_place: the payload's place in the packet, or NULL
 */
struct ringtap_probe_call {
	struct ringtap_direct_cpu *dc;
	unsigned long irqflags;
	u64 time;
	long state;
	u8 *in_place;
};

void ringtap_probe_write(struct ringtap_direct_cpu *dc,
			 const struct ringtap_direct_event *event,
			 const void *record, size_t size, u64 time);
void *ringtap_probe_reserve_rare(struct ringtap_direct_cpu *dc,
				 const struct ringtap_direct_event *event,
				 size_t size, u64 time, long state);
void ringtap_probe_leave_rare(struct ringtap_direct_cpu *dc);
void ringtap_probe_count_refused(struct ringtap_direct_cpu *dc);

/* Flags and preempt count, as tracing_gen_ctx_dec(), which modules cannot call. */
static __always_inline void ringtap_probe_put_common(u8 *out,
						     unsigned long irqflags)
{
	unsigned int count = preempt_count();
	unsigned int flags = raw_irqs_disabled_flags(irqflags) ?
				     TRACE_FLAG_IRQS_OFF :
				     0;
	unsigned int pinned = 0;

	if (unlikely(count & ~PREEMPT_MASK || IS_ENABLED(CONFIG_PREEMPT_RT))) {
		if (count & NMI_MASK)
			flags |= TRACE_FLAG_NMI;
		if (count & HARDIRQ_MASK)
			flags |= TRACE_FLAG_HARDIRQ;
		if (in_serving_softirq())
			flags |= TRACE_FLAG_SOFTIRQ;
		if (softirq_count() >> (SOFTIRQ_SHIFT + 1))
			flags |= TRACE_FLAG_BH_OFF;
	}
	if (tif_need_resched())
		flags |= TRACE_FLAG_NEED_RESCHED;
	if (test_preempt_need_resched())
		flags |= TRACE_FLAG_PREEMPT_RESCHED;

#ifdef CONFIG_SMP
	pinned = current->migration_disabled;
#endif
	count &= PREEMPT_MASK;
	if (unlikely(pinned || count > 0xf))
		count = min(count, 0xfu) | min(pinned, 0xfu) << 4;

	out[0] = flags;
	/* The tracepoint's own preempt_disable() is left out. */
	out[1] = count - IS_ENABLED(CONFIG_PREEMPTION);
	store_u32(out + 2, current->pid);
}

/* Returns whether to record. If so, ringtap_probe_leave() must follow. */
static __always_inline bool ringtap_probe_enter(
	struct ringtap_probe_call *call,
	const struct ringtap_direct_event *event)
{
	/* Tracepoints call with preemption off. */
	call->dc = raw_cpu_ptr(event->cpus);

	/* Pairs with the release in ringtap_direct_start(). */
	if (unlikely(!smp_load_acquire(&call->dc->open)))
		return false;
	if (unlikely(current->tgid == event->hidden_tgid) && in_task())
		return false;
	if (unlikely(event->pid_filter) &&
	    trace_event_ignore_this_pid(event->file))
		return false;

	raw_local_irq_save(call->irqflags);
	call->state = local_inc_return(&call->dc->state);
	if (likely(!event->clock))
		call->time = ktime_get_mono_fast_ns();
	else
		call->time = ring_buffer_time_stamp(event->clock);
	return true;
}

/* Returns where to assign a record of @size bytes, or NULL if it is lost. */
static __always_inline void *ringtap_probe_reserve(
	struct ringtap_probe_call *call,
	const struct ringtap_direct_event *event, size_t size)
{
	const size_t room = RINGTAP_EXTENDED_HEADER_SIZE + RINGTAP_COMMON_SIZE +
			    size;
	struct ringtap_writer *writer = &call->dc->stream.writer;
	u8 *record;

	call->in_place = NULL;
	if (unlikely(call->state != 1 || size > DIRECT_MAX_RECORD)) {
		record = ringtap_probe_reserve_rare(call->dc, event, size,
						    call->time, call->state);
		if (!record)
			return NULL;
	} else if (__builtin_constant_p(size) && event->in_place_size &&
		   ringtap_writer_has_room(writer, room)) {
		u8 *common = ringtap_writer_begin(writer, event->plan->id,
						  &call->time);

		ringtap_probe_put_common(common, call->irqflags);
		call->in_place = common + RINGTAP_COMMON_SIZE;
		/* TP_fast_assign() does not touch the record's head. */
		return call->in_place - sizeof(struct trace_entry);
	} else {
		record = call->dc->scratch->record;
	}
	ringtap_probe_put_common(record + RECORD_FLAGS, call->irqflags);
	return record;
}

static __always_inline void ringtap_probe_commit(
	struct ringtap_probe_call *call,
	const struct ringtap_direct_event *event, const void *record,
	size_t size)
{
	if (call->in_place)
		ringtap_writer_commit(&call->dc->stream.writer, event->plan,
				      call->in_place + event->in_place_size,
				      call->time);
	else if (likely(call->state == 1))
		ringtap_probe_write(call->dc, event, record, size, call->time);
}

static __always_inline void ringtap_probe_leave(struct ringtap_probe_call *call)
{
	if (unlikely(local_cmpxchg(&call->dc->state, 1, 0) != 1))
		ringtap_probe_leave_rare(call->dc);
	raw_local_irq_restore(call->irqflags);
}

#endif /* RINGTAP_DIRECT_PROBE_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The code that a probe runs before and after the kernel's TP_fast_assign().
 *
 * A probe disables interrupts before it touches per-CPU data, so it is safe
 * whether or not its caller is preemptible. The probe cannot migrate, an RCU
 * grace period waits for it, and only an NMI or a tracepoint inside the probe
 * can nest.
 *
 * The outermost probe on a CPU is the "owner", and only the owner writes to
 * that CPU's stream. A nested probe stores its record in a backlog, which the
 * owner encodes before it returns. A probe never takes a lock, sleeps,
 * allocates memory or wakes up a task directly.
 */
#ifndef RINGTAP_DIRECT_PROBE_H
#define RINGTAP_DIRECT_PROBE_H

#include <linux/ring_buffer.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/trace_events.h>
#include <asm/local.h>

#include "../codec/encode.h"
#include "../compat/entry.h"
#include "../stream.h"

/**
 * struct ringtap_probe - a generated probe
 * @system: the event's system
 * @name: the event's name. NULL stands for all events of a system whose header
 *        did not build.
 * @function: the probe to register on the tracepoint; NULL if it did not build
 * @fields: the layout of the record that the probe writes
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
 * The linker collects all struct ringtap_probe in this section into one array,
 * in the order of the objects in Kbuild. tracepoints.o has the entry that marks
 * the start, and probe.o has the entry that marks the end.
 */
#define RINGTAP_PROBE_SECTION \
	__used __section(".ringtap_probes") __aligned(sizeof(void *))

extern const struct ringtap_probe ringtap_probes_end;

#define RINGTAP_UNBUILT_SYSTEM(name)                                        \
	static const struct ringtap_probe unbuilt RINGTAP_PROBE_SECTION = { \
		#name                                                       \
	}

#define DIRECT_MAX_RECORD SZ_4K
#define DIRECT_BACKLOG_SIZE SZ_8K
/*
 * Extra space after each scratch buffer. Some kernels measure a string and then
 * copy it without a limit, so the copy overruns if the string grew in between.
 */
#define DIRECT_SLACK SZ_2K

struct ringtap_direct_scratch {
	u8 record[DIRECT_MAX_RECORD + DIRECT_SLACK] __aligned(8);
	u8 backlog[DIRECT_BACKLOG_SIZE + DIRECT_SLACK] __aligned(8);
};

/*
 * ringtap_direct_cpu.state holds the nesting depth and the size of the backlog
 * in one word, so that an NMI always sees a consistent pair.
 */
#define DIRECT_DEPTH_BITS 8
#define DIRECT_DEPTH(state) ((state) & ((1 << DIRECT_DEPTH_BITS) - 1))
#define DIRECT_BACKLOG(state) ((state) >> DIRECT_DEPTH_BITS)

/**
 * struct ringtap_direct_cpu - the direct lane's state for one CPU
 * @stream: the stream, which only the outermost probe writes to
 * @state: number of running probes, and number of bytes in the backlog
 * @nested_lost: events that nested probes lost, not yet counted in @stream
 * @scratch: memory in which records are built before they are encoded
 * @switched_to: the next task of the last sched_switch; used only by the
 *               function tracer
 * @enabled: probes on this CPU record their events
 * @selected: this CPU is in the recording's CPU mask
 */
struct ringtap_direct_cpu {
	struct ringtap_stream stream;
	local_t state;
	local_t nested_lost;
	struct ringtap_direct_scratch *scratch;
	const struct task_struct *switched_to;
	bool enabled;
	bool selected;
};

/**
 * struct ringtap_direct_event - a probe's data, constant while it is registered
 * @cpus: the lane's per-CPU state
 * @plan: how to encode the record
 * @clock: the ring buffer whose clock to read; NULL for the monotonic clock
 * @hidden_tgid: the process whose task-context events are dropped; -1 for none
 * @fast_room: free bytes that the inline path needs in the packet; INT_MAX if
 *             this event cannot use the inline path
 * @in_place_size: size of the payload if the record can be built directly in
 *                 the packet, and 0 otherwise
 * @pid_filter: apply the instance's pid filter
 * @preempt_offset: what to subtract from the preempt count in the probe to get
 *         the value that ftrace would record
 * @user_bytes: how many bytes of a system call's path or buffer to keep
 * @context: one bit for each &enum ringtap_context_item to record
 * @context_size: size of those context fields in bytes
 * @file: a reference on the event in the recording's instance. The function
 *        tracer has no file, and uses that of sched_switch.
 * @source: the operations that attach and detach the probe
 * @direct: the lane that the event belongs to
 * @node: entry in &ringtap_direct.events
 */
struct ringtap_direct_event {
	struct ringtap_direct_cpu __percpu *cpus;
	struct ringtap_plan *plan;
	struct trace_buffer *clock;
	size_t fast_room;
	pid_t hidden_tgid;
	u32 in_place_size;
	bool pid_filter;
	s8 preempt_offset;
	u8 user_bytes;
	u32 context;
	u32 context_size;
	struct trace_event_file *file;
	const struct ringtap_direct_source *source;
	struct ringtap_direct *direct;
	struct list_head node;
};

/**
 * struct ringtap_direct_source - the operations for one kind of event
 * @check: returns RINGTAP_REFUSAL_NONE if the event and its plan can be
 *         recorded, or else the reason why not. The pointer is NULL if the
 *         kernel does not support this kind of event.
 * @attach: registers the probe
 * @detach: unregisters the probe, which may still run until a grace period has
 *          passed
 */
struct ringtap_direct_source {
	enum ringtap_refusal (*check)(const struct ringtap_direct_event *event);
	int (*attach)(struct ringtap_direct_event *event);
	void (*detach)(struct ringtap_direct_event *event);
};

enum ringtap_probe_path {
	/*
	 * The record is built directly in the packet, as the event's payload.
	 */
	PROBE_IN_PLACE,
	/* The event header is in the packet. The record is built in scratch. */
	PROBE_FIXED,
	/*
	 * The record is built in scratch or in the backlog, and encoded later.
	 */
	PROBE_GENERAL,
};

/**
 * struct ringtap_probe_call - the state of one probe call, kept in registers
 * @dc: this CPU's state
 * @irqflags: the interrupt flags to restore
 * @time: timestamp of the event
 * @is_owner: this is the outermost probe, which may write to the stream
 * @path: how the event gets into the packet
 * @payload: where the payload starts in the packet; unset for PROBE_GENERAL
 * @record: where the probe builds the record
 */
struct ringtap_probe_call {
	struct ringtap_direct_cpu *dc;
	unsigned long irqflags;
	u64 time;
	bool is_owner;
	enum ringtap_probe_path path;
	u8 *payload;
	void *record;
};

void ringtap_probe_put_common_slow(u8 *out,
				   const struct ringtap_direct_event *event);
void *ringtap_probe_reserve_general(struct ringtap_direct_cpu *dc,
				    const struct ringtap_direct_event *event,
				    size_t size, u64 time, bool is_owner,
				    unsigned long irqflags);
void ringtap_probe_write(struct ringtap_direct_cpu *dc,
			 const struct ringtap_direct_event *event,
			 const void *record, size_t size, u64 time);
void ringtap_probe_write_backlog(struct ringtap_direct_cpu *dc);
void ringtap_probe_count_nested_lost(struct ringtap_direct_cpu *dc);

static __always_inline unsigned int
migration_depth(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return task->migration_disabled;
#else
	return 0;
#endif
}

/*
 * Returns the preempt_offset for a probe that runs with @depth added to the
 * preempt count of the traced code. ftrace's own probe runs with preemption
 * disabled, and subtracts that level again only under CONFIG_PREEMPTION.
 */
static inline s8 ringtap_preempt_offset(int depth)
{
	return depth - PREEMPT_DISABLE_OFFSET + IS_ENABLED(CONFIG_PREEMPTION);
}

/*
 * Writes the flags, the preempt count and the thread id of a record. The first
 * two must match tracing_gen_ctx_dec(), which modules cannot call.
 */
static __always_inline void
ringtap_probe_put_common(u8 *out, const struct ringtap_direct_event *event,
			 unsigned long irqflags)
{
	const struct task_struct *task = current;
	unsigned int count = preempt_count();

	out[0] = raw_irqs_disabled_flags(irqflags) ? TRACE_FLAG_IRQS_OFF : 0;
	out[1] = count - event->preempt_offset;
	store_u32(out + 2, task->pid);

	if (unlikely(count > 0xf || migration_depth(task) ||
		     IS_ENABLED(CONFIG_PREEMPT_RT)))
		ringtap_probe_put_common_slow(out, event);
	compat_put_resched_flags(out);
}

/* The caller must have preemption or interrupts disabled. */
static __always_inline bool
ringtap_probe_ignores_task(const struct ringtap_direct_event *event)
{
	if (unlikely(current->tgid == event->hidden_tgid) && in_task())
		return true;
	return unlikely(event->pid_filter) &&
	       trace_event_ignore_this_pid(event->file);
}

/*
 * Returns true if the event is to be recorded. Interrupts are then disabled,
 * and the caller must call ringtap_probe_leave().
 */
static __always_inline bool
ringtap_probe_enter(struct ringtap_probe_call *call,
		    const struct ringtap_direct_event *event)
{
	raw_local_irq_save(call->irqflags);
	call->dc = raw_cpu_ptr(event->cpus);

	/*
	 * The loads of dc->scratch and of the stream must not pass this load,
	 * or the probe could use them before they are initialised. Pairs with
	 * the release in ringtap_direct_start().
	 */
	if (unlikely(!smp_load_acquire(&call->dc->enabled)) ||
	    ringtap_probe_ignores_task(event)) {
		raw_local_irq_restore(call->irqflags);
		return false;
	}

	call->is_owner = local_inc_return(&call->dc->state) == 1;
	if (likely(!event->clock))
		call->time = ktime_get_mono_fast_ns();
	else
		call->time = ring_buffer_time_stamp(event->clock);
	return true;
}

/*
 * Points @call->record at memory for a record of @size bytes. Returns false if
 * there is no room, in which case the event has been counted as lost.
 */
static __always_inline bool
ringtap_probe_reserve(struct ringtap_probe_call *call,
		      const struct ringtap_direct_event *event, size_t size)
{
	struct ringtap_writer *writer = &call->dc->stream.writer;
	u8 *common;

	if (!__builtin_constant_p(size) || size > DIRECT_MAX_RECORD ||
	    unlikely(!call->is_owner) ||
	    unlikely(!ringtap_writer_has_room(writer, event->fast_room + size))) {
		call->path = PROBE_GENERAL;
		call->record = ringtap_probe_reserve_general(call->dc, event,
							     size, call->time,
							     call->is_owner,
							     call->irqflags);
		return call->record;
	}

	common = ringtap_writer_begin(writer, event->plan->id, &call->time);
	ringtap_probe_put_common(common, event, call->irqflags);
	call->payload = common + RINGTAP_COMMON_SIZE;
	if (event->in_place_size) {
		call->path = PROBE_IN_PLACE;
		/*
		 * The record's header overlaps the event header in the packet.
		 * That is safe, because TP_fast_assign() does not write to it.
		 */
		call->record = call->payload - RECORD_HEAD_SIZE;
	} else {
		call->path = PROBE_FIXED;
		call->record = call->dc->scratch->record;
	}
	return true;
}

static __always_inline void
ringtap_probe_commit(struct ringtap_probe_call *call,
		     const struct ringtap_direct_event *event, size_t size)
{
	u8 *end;

	if (call->path == PROBE_GENERAL) {
		if (call->is_owner)
			ringtap_probe_write(call->dc, event, call->record, size,
					    call->time);
		return;
	}
	if (call->path == PROBE_IN_PLACE)
		end = call->payload + event->in_place_size;
	else
		end = ringtap_put_fixed_fields(call->payload, event->plan,
					       call->record);
	ringtap_writer_commit(&call->dc->stream.writer, event->plan, end,
			      call->time);
}

/*
 * Ends the probe call. If nested probes have left a backlog, the state stays
 * non-zero, so no other probe can become the owner before the backlog is
 * encoded.
 */
static __always_inline void ringtap_probe_leave(struct ringtap_probe_call *call)
{
	/*
	 * The compiler must not move the owner's accesses to the stream and the
	 * scratch record after the decrement. An NMI could then become the
	 * owner while this event is half written, and corrupt the packet. Pairs
	 * with the increment in ringtap_probe_enter(). Both run on one CPU, so
	 * a compiler barrier is enough.
	 */
	barrier();
	if (unlikely(!local_dec_and_test(&call->dc->state)) && call->is_owner)
		ringtap_probe_write_backlog(call->dc);
	raw_local_irq_restore(call->irqflags);
}

/*
 * The body of every probe. The statements in @assign fill in `entry`. They are
 * expanded twice, so that the in-place path has its own copy and need not test
 * the path again. __call needs its initialiser: without one,
 * CONFIG_INIT_STACK_ALL_ZERO would zero the structure on the stack.
 */
#define RINGTAP_PROBE_RECORD(event, type, size, assign...)                    \
	do {                                                                  \
		struct ringtap_probe_call __call = {};                        \
		type *entry;                                                  \
		size_t __size;                                                \
		if (!ringtap_probe_enter(&__call, event))                     \
			break;                                                \
		__size = (size);                                              \
		if (ringtap_probe_reserve(&__call, event, __size)) {          \
			entry = __call.record;                                \
			compat_finish_entry(__call.record);                   \
			if (__call.path == PROBE_IN_PLACE) {                  \
				assign;                                       \
				ringtap_probe_commit(&__call, event, __size); \
			} else {                                              \
				assign;                                       \
				ringtap_probe_commit(&__call, event, __size); \
			}                                                     \
		}                                                             \
		ringtap_probe_leave(&__call);                                 \
	} while (0)

#endif /* RINGTAP_DIRECT_PROBE_H */

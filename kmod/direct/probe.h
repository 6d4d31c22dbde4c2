/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a generated probe does around the kernel's own TP_fast_assign().
 *
 * A probe turns interrupts off before it looks at its CPU, so it is safe whether
 * or not its caller can be preempted: it stays there, an RCU grace period waits
 * for it, and only an NMI or a tracepoint inside it can nest. The outermost
 * probe on a CPU owns its stream. A nested one leaves its record in a backlog,
 * which the owner encodes before it returns. Nothing here locks, sleeps,
 * allocates or wakes.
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
 * @system: of its event
 * @name: of its event; NULL for all of a system whose header did not build
 * @function: to register on the tracepoint; NULL if it did not build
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

#define RINGTAP_UNBUILT_SYSTEM(name)                                        \
	static const struct ringtap_probe unbuilt RINGTAP_PROBE_SECTION = { \
		#name                                                       \
	}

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
 * @nested_lost: events that nested probes could not keep; not yet in @stream
 * @scratch: where records are put together
 * @switched_to: the last task switched to; kept for the function tracer alone
 * @enabled: the gate
 * @selected: the recording covers this CPU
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
 * struct ringtap_direct_event - a probe's data; constant once it is registered
 * @cpus: the lane
 * @plan: how to encode the record
 * @clock: a ring buffer to ask for the time; NULL for the monotonic clock
 * @hidden_tgid: the process whose own events are left out; -1 for none
 * @fast_room: the room that the inline path needs; INT_MAX if that is of no use
 * @in_place_size: size of the payload, if the record can be assigned right there
 * @pid_filter: ask ftrace whether the task is traced
 * @preempt_offset: by how much the preempt count in the probe is above ftrace's
 * @user_bytes: how much of a system call's path or buffer to keep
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
 * struct ringtap_direct_source - hooks one kind of event
 * @check: says why it cannot serve this event and plan, if so; NULL if the
 *         kernel lacks what it needs
 * @attach: hooks the event
 * @detach: unhooks it; probes may run until a grace period has passed
 */
struct ringtap_direct_source {
	enum ringtap_refusal (*check)(const struct ringtap_direct_event *event);
	int (*attach)(struct ringtap_direct_event *event);
	void (*detach)(struct ringtap_direct_event *event);
};

enum ringtap_probe_path {
	/* The record is assigned in the packet, as the event's payload. */
	PROBE_IN_PLACE,
	/* The event's header is in the packet, and its record in scratch. */
	PROBE_FIXED,
	/* The record is in scratch or in the backlog, and nothing is written. */
	PROBE_GENERAL,
};

/**
 * struct ringtap_probe_call - one run of a probe; lives in registers
 * @dc: this CPU
 * @irqflags: to restore
 * @time: of the event
 * @is_owner: of the stream
 * @path: how the event gets into the packet
 * @payload: its place there, unless @path is PROBE_GENERAL
 * @record: where the probe assigns the record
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
 * The preempt_offset of a probe that runs with @depth added to its caller's
 * count. ftrace's probe runs with preemption off, and takes that out of the
 * count only on a kernel that can be preempted.
 */
static inline s8 ringtap_preempt_offset(int depth)
{
	return depth - PREEMPT_DISABLE_OFFSET + IS_ENABLED(CONFIG_PREEMPTION);
}

/* Flags and preempt count, as tracing_gen_ctx_dec(), which modules cannot call. */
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

/* Context: with preemption or interrupts off. */
static __always_inline bool
ringtap_probe_ignores_task(const struct ringtap_direct_event *event)
{
	if (unlikely(current->tgid == event->hidden_tgid) && in_task())
		return true;
	return unlikely(event->pid_filter) &&
	       trace_event_ignore_this_pid(event->file);
}

/* Returns whether to record. If so, ringtap_probe_leave() must follow. */
static __always_inline bool
ringtap_probe_enter(struct ringtap_probe_call *call,
		    const struct ringtap_direct_event *event)
{
	raw_local_irq_save(call->irqflags);
	call->dc = raw_cpu_ptr(event->cpus);

	/* Pairs with the release in ringtap_direct_start(). */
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

/* Sets @call->record to room for @size bytes. Returns false if it is lost. */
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
		/* TP_fast_assign() does not touch the record's head. */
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

/* While there is a backlog, no other probe can become the owner. */
static __always_inline void ringtap_probe_leave(struct ringtap_probe_call *call)
{
	/* The record is whole before the owner, or an NMI, can see it as such. */
	barrier();
	if (unlikely(!local_dec_and_test(&call->dc->state)) && call->is_owner)
		ringtap_probe_write_backlog(call->dc);
	raw_local_irq_restore(call->irqflags);
}

/*
 * The body of every probe. @assign fills in `entry`, and is expanded for each
 * path, so that no path has to test which it is. Without its initialiser, the
 * call would be zeroed in memory under CONFIG_INIT_STACK_ALL_ZERO.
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

/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The whole contract between ringtap.ko and user space.
 * Documentation/uapi.rst gives the order of the requests.
 *
 * Every structure has one layout on 32 and 64 bits. Reserved fields and
 * unknown flags must be zero.
 */
#ifndef _UAPI_RINGTAP_H
#define _UAPI_RINGTAP_H

#include <linux/const.h>
#include <linux/ioctl.h>
#include <linux/types.h>

#define RINGTAP_DEVICE "/dev/ringtap"
#define RINGTAP_ABI_VERSION 1

#define RINGTAP_NAME_SIZE 128
#define RINGTAP_COMM_SIZE 16
#define RINGTAP_UUID_SIZE 16

enum ringtap_lane_id {
	RINGTAP_LANE_RING,
	RINGTAP_LANE_DIRECT,
	RINGTAP_NR_LANES,
};

/* Packets */

#define RINGTAP_CTF_MAGIC 0xc1fc1fc1u

/* An event header is a __u16 id and the low 32 bits of the time ... */
#define RINGTAP_COMPACT_HEADER_SIZE 6
/* ... or this id, then a __u32 id and the whole 64-bit time. */
#define RINGTAP_EXTENDED_ID 0xffff
#define RINGTAP_EXTENDED_HEADER_SIZE 14

#define RINGTAP_STREAM_INSTANCE(lane, cpu) ((__u64)(lane) << 32 | (cpu))

/**
 * struct ringtap_packet_header - CTF packet header and context
 * @magic: RINGTAP_CTF_MAGIC
 * @uuid: the trace's UUID
 * @stream_id: always 0
 * @stream_instance_id: RINGTAP_STREAM_INSTANCE()
 * @timestamp_begin: no event of the packet is earlier
 * @timestamp_end: no event of the packet is later
 * @content_size: bits, this header included
 * @packet_size: the same, as packets have no padding
 * @packet_seq_num: skips a number where an unknown count of events was lost
 * @events_discarded: running total of the events lost before this packet
 * @cpu_id: the CPU that the events happened on
 */
struct ringtap_packet_header {
	__u32 magic;
	__u8 uuid[RINGTAP_UUID_SIZE];
	__u32 stream_id;
	__u64 stream_instance_id;
	__u64 timestamp_begin;
	__u64 timestamp_end;
	__u64 content_size;
	__u64 packet_size;
	__u64 packet_seq_num;
	__u64 events_discarded;
	__u32 cpu_id;
} __attribute__((packed));

/**
 * struct ringtap_subbuf - the start of each relay sub-buffer
 * @nr_events: how many events the packet holds
 * @tags: the OR of those events' &ringtap_event.tags
 * @nr_earlier: how many events the stream's earlier packets held; set at once
 * @packet: the packet begins here, and its events follow
 */
struct ringtap_subbuf {
	__u32 nr_events;
	__u32 tags;
	__u64 nr_earlier;
	struct ringtap_packet_header packet;
} __attribute__((packed));

/* Plans */

/**
 * enum ringtap_op_kind - how one part of an ftrace record becomes CTF
 * @RINGTAP_OP_COPY: @size bytes, as they are
 * @RINGTAP_OP_PRIORITY: a __s32, less RINGTAP_PRIORITY_OFFSET
 * @RINGTAP_OP_TASK: a name of RINGTAP_COMM_SIZE, a thread id, a priority, and
 *                   what is left of @size; as TEXT, COPY, PRIORITY and COPY
 * @RINGTAP_OP_STATE: a task's state of @size bytes, as the value that LTTng's
 *                    viewers know. @base is the value that means preempted.
 * @RINGTAP_OP_RWBS: adds a __u32 of LTTng's flags for these @size letters
 * @RINGTAP_OP_GROUP: adds the __u32 thread group of this thread id
 * @RINGTAP_OP_BLANK: adds an empty string, which user space may fill in later
 * @RINGTAP_OP_TEXT: a string of at most @size characters
 * @RINGTAP_OP_LOC_TEXT: the string that a locator points at
 * @RINGTAP_OP_LOC_ARRAY: the elements that a locator points at
 * @RINGTAP_OP_TAIL_TEXT: a string that may run to the record's end
 * @RINGTAP_OP_TAIL_ARRAY: elements up to the record's end
 * @RINGTAP_OP_COUNTED_ARRAY: the same, but no more than the __u32 at @base says
 * @RINGTAP_NR_OPS: the first invalid kind
 *
 * A string is written with one NUL. An array is written as a __u32 count and
 * that many elements of @size bytes. Every step that changes a value can be
 * undone; Documentation/formats.rst has the values.
 */
enum ringtap_op_kind {
	RINGTAP_OP_COPY,
	RINGTAP_OP_PRIORITY,
	RINGTAP_OP_TASK,
	RINGTAP_OP_STATE,
	RINGTAP_OP_RWBS,
	RINGTAP_OP_GROUP,
	RINGTAP_OP_BLANK,
	RINGTAP_OP_TEXT,
	RINGTAP_OP_LOC_TEXT,
	RINGTAP_OP_LOC_ARRAY,
	RINGTAP_OP_TAIL_TEXT,
	RINGTAP_OP_TAIL_ARRAY,
	RINGTAP_OP_COUNTED_ARRAY,
	RINGTAP_NR_OPS,
};

/**
 * struct ringtap_op - one step of a plan
 * @kind: an &enum ringtap_op_kind
 * @offset: where the data, or its locator, is in the record
 * @size: see @kind; 1 for a string of variable length
 * @base: what a locator's offset counts from, or see @kind; else 0
 */
struct ringtap_op {
	__u16 kind;
	__u16 offset;
	__u16 size;
	__u16 base;
};

#define RINGTAP_MAX_OPS 512

#define RINGTAP_PRIORITY_OFFSET 100
#define RINGTAP_MIN_TASK_SIZE (RINGTAP_COMM_SIZE + 8)
#define RINGTAP_MAX_TASK_SIZE (RINGTAP_COMM_SIZE + 16)

/* For RINGTAP_OP_STATE: since Linux 4.14, and the one older value that misleads. */
#define RINGTAP_PREEMPTED 256
#define RINGTAP_OLD_PREEMPTED 512

/* Requests to /dev/ringtap */

/* RINGTAP_EVENT_SAY_WHY is known. */
#define RINGTAP_FEATURE_SAY_WHY _BITUL(0)
/* RINGTAP_IOC_USER_BYTES is known. */
#define RINGTAP_FEATURE_USER_BYTES _BITUL(1)
/* What the ring has lost or given to others before RINGTAP_IOC_ALLOCATE is no loss. */
#define RINGTAP_FEATURE_FRESH_COUNTS _BITUL(2)
/* RINGTAP_SETUP_MARKERS copies a write() once, however many instances get it. */
#define RINGTAP_FEATURE_MARKER_ONCE _BITUL(3)
/* RINGTAP_IOC_HOLD_MODULES is known. */
#define RINGTAP_FEATURE_HOLD_MODULES _BITUL(4)
/* RINGTAP_SETUP_WATCH_TOP sends RINGTAP_NOTICE_CLEARED too. */
#define RINGTAP_FEATURE_NOTICE_CLEARED _BITUL(5)

/**
 * struct ringtap_version - this structure and its request never change
 * @abi: the module's RINGTAP_ABI_VERSION
 * @nr_cpus: one more than the highest possible CPU number
 * @features: RINGTAP_FEATURE_*, the additions to this ABI that the module has
 */
struct ringtap_version {
	__u32 abi;
	__u32 nr_cpus;
	__u64 features;
};

/* The instance's clock is "mono", which the direct lane reads faster. */
#define RINGTAP_SETUP_MONO_CLOCK _BITUL(0)
/* The direct lane obeys the instance's set_event_pid. */
#define RINGTAP_SETUP_PID_FILTER _BITUL(1)
/* Copy what is written to any trace_marker into the instance. */
#define RINGTAP_SETUP_MARKERS _BITUL(2)
/* Send RINGTAP_NOTICE_TOP_OFF. */
#define RINGTAP_SETUP_WATCH_TOP _BITUL(3)

/*
 * What the direct lane can add to each event, in this order. The task's name
 * takes RINGTAP_COMM_SIZE bytes, and every other item is a __u32.
 */
enum ringtap_context_item {
	RINGTAP_CONTEXT_PID,
	RINGTAP_CONTEXT_COMM,
	RINGTAP_CONTEXT_VPID,
	RINGTAP_CONTEXT_VTID,
	RINGTAP_CONTEXT_PID_NS,
	RINGTAP_CONTEXT_NET_NS,
	RINGTAP_CONTEXT_UTS_NS,
	RINGTAP_CONTEXT_IPC_NS,
	RINGTAP_CONTEXT_USER_NS,
	RINGTAP_CONTEXT_CGROUP_NS,
	RINGTAP_NR_CONTEXT_ITEMS,
};

/**
 * struct ringtap_setup - makes the open file a recording
 * @abi: the caller's RINGTAP_ABI_VERSION
 * @flags: RINGTAP_SETUP_*
 * @context: one bit for each &enum ringtap_context_item
 * @cpumask_size: bytes at @cpumask; 0 for all CPUs
 * @cpumask: the CPUs that the direct lane records, as for sched_setaffinity()
 * @uuid: goes into every packet
 * @instance: the ftrace instance; empty for the top one
 */
struct ringtap_setup {
	__u32 abi;
	__u32 flags;
	__u32 context;
	__u32 cpumask_size;
	__aligned_u64 cpumask;
	__u8 uuid[RINGTAP_UUID_SIZE];
	char instance[RINGTAP_NAME_SIZE];
};

/* Leave the event out when the recorder raises it in task context. */
#define RINGTAP_EVENT_HIDE_OWN _BITUL(0)
/* Only find out whether the direct lane would take the event. */
#define RINGTAP_EVENT_ONLY_ASK _BITUL(1)
/* Return an &enum ringtap_refusal, where the request would fail with EOPNOTSUPP. */
#define RINGTAP_EVENT_SAY_WHY _BITUL(2)

/**
 * enum ringtap_refusal - why the direct lane does not take an event
 * @RINGTAP_REFUSAL_NONE: it does
 * @RINGTAP_REFUSAL_NO_PROBE: the lane does not cover this kind of event
 * @RINGTAP_REFUSAL_NOT_BUILT: its probe did not compile or link for this kernel
 * @RINGTAP_REFUSAL_LAYOUT: the probe's record is not the kernel's, or the plan's
 * @RINGTAP_REFUSAL_UNSAFE: the module cannot tell that a probe is safe here
 * @RINGTAP_REFUSAL_OLD_KERNEL: the kernel lacks what the probe is made of
 * @RINGTAP_REFUSAL_USER_BYTES: the event holds user memory, and there has been
 *                              no RINGTAP_IOC_USER_BYTES
 * @RINGTAP_REFUSAL_PATTERN: a RINGTAP_IOC_ADD_FUNCTIONS has failed
 *
 * Later modules may give further reasons.
 */
enum ringtap_refusal {
	RINGTAP_REFUSAL_NONE,
	RINGTAP_REFUSAL_NO_PROBE,
	RINGTAP_REFUSAL_NOT_BUILT,
	RINGTAP_REFUSAL_LAYOUT,
	RINGTAP_REFUSAL_UNSAFE,
	RINGTAP_REFUSAL_OLD_KERNEL,
	RINGTAP_REFUSAL_USER_BYTES,
	RINGTAP_REFUSAL_PATTERN,
};

/**
 * struct ringtap_event - an event to record, and its plan
 * @lane: an &enum ringtap_lane_id
 * @flags: RINGTAP_EVENT_*
 * @type: ftrace's id of the event
 * @id: its CTF id, below RINGTAP_EXTENDED_ID
 * @tags: the caller's own bits; see &ringtap_subbuf.tags
 * @nr_ops: at most RINGTAP_MAX_OPS
 * @reserved: zero
 * @ops: address of an array of &struct ringtap_op
 * @system: as in tracefs
 * @name: as in tracefs
 */
struct ringtap_event {
	__u32 lane;
	__u32 flags;
	__u16 type;
	__u16 id;
	__u32 tags;
	__u32 nr_ops;
	__u32 reserved;
	__aligned_u64 ops;
	char system[RINGTAP_NAME_SIZE];
	char name[RINGTAP_NAME_SIZE];
};

/* Never trace these functions, whatever other patterns say. */
#define RINGTAP_FUNCTIONS_HIDE _BITUL(0)

/**
 * struct ringtap_functions - limits ftrace:function on the direct lane
 * @flags: RINGTAP_FUNCTIONS_*
 * @reserved: zero
 * @pattern: a glob that some function matches
 */
struct ringtap_functions {
	__u32 flags;
	__u32 reserved;
	char pattern[RINGTAP_NAME_SIZE];
};

/*
 * The most that RINGTAP_IOC_USER_BYTES takes. That request gives the direct lane
 * the instance's syscall_user_buf_size, which a module cannot read.
 */
#define RINGTAP_MAX_USER_BYTES 165

#define RINGTAP_MIN_SUBBUF_SIZE (8u << 10)
#define RINGTAP_MAX_SUBBUF_SIZE (4u << 20)

/* For the direct lane: when all is full, reuse the oldest sub-buffer. */
#define RINGTAP_BUFFERS_OVERWRITE _BITUL(0)

/**
 * struct ringtap_buffers - allocates a lane's relay buffers
 * @lane: an &enum ringtap_lane_id
 * @subbuf_size: the most that a packet takes; a multiple of the page size
 * @nr_subbufs: for each CPU; at least 2
 * @flags: RINGTAP_BUFFERS_*
 */
struct ringtap_buffers {
	__u32 lane;
	__u32 subbuf_size;
	__u32 nr_subbufs;
	__u32 flags;
};

/**
 * struct ringtap_stream_id - names one CPU's buffer of one lane
 * @lane: an &enum ringtap_lane_id
 * @cpu: a CPU that is online, or has been since the lane got its buffers
 */
struct ringtap_stream_id {
	__u32 lane;
	__u32 cpu;
};

/**
 * struct ringtap_task - a thread, with the ids of the initial pid namespace
 * @tid: thread id
 * @tgid: thread group id
 * @ppid: thread group id of its parent
 * @prio: its priority, as in the scheduler's events
 * @cpu: where it last ran
 * @state: a letter, as in /proc/PID/stat
 * @comm: its name, padded with NULs
 */
struct ringtap_task {
	__s32 tid;
	__s32 tgid;
	__s32 ppid;
	__s32 prio;
	__u32 cpu;
	__u32 state;
	char comm[RINGTAP_COMM_SIZE];
};

enum ringtap_task_set {
	RINGTAP_TASKS_LIVE,
	/* Each is handed out once. */
	RINGTAP_TASKS_EXITED,
};

/**
 * struct ringtap_tasks - asks for a list of tasks
 * @set: an &enum ringtap_task_set
 * @count: in, room at @tasks; out, how many were stored. If they are equal,
 *         there may be more.
 * @tasks: address of an array of &struct ringtap_task
 */
struct ringtap_tasks {
	__u32 set;
	__u32 count;
	__aligned_u64 tasks;
};

#define RINGTAP_MAX_TASKS (4u << 20)

/* Why /dev/ringtap polls readable. RINGTAP_IOC_NOTICES takes them. */
#define RINGTAP_NOTICE_EXITED _BITUL(0)
#define RINGTAP_NOTICE_CPU _BITUL(1)
/* A module with events is loading, and waits briefly for RINGTAP_IOC_RESUME. */
#define RINGTAP_NOTICE_MODULE _BITUL(2)
/* The top instance's tracing_on has gone from 1 to 0. This may come twice. */
#define RINGTAP_NOTICE_TOP_OFF _BITUL(3)
/*
 * After RINGTAP_IOC_HOLD_MODULES: some module is loading or unloading. It is in
 * /proc/kallsyms, and waits briefly for RINGTAP_IOC_RESUME.
 */
#define RINGTAP_NOTICE_CODE _BITUL(4)
/* The recording's ring was cleared. This shows only if an event had been read. */
#define RINGTAP_NOTICE_CLEARED _BITUL(5)

/* Requests to a stream's file */

/* Do not wait for ring pages or packets to fill. */
#define RINGTAP_SYNC_FLUSH _BITUL(0)

/* The ring lane stopped for want of room: release, and ask again. */
#define RINGTAP_STREAM_MORE _BITUL(0)
/* An unknown count of events was lost after the last packet. */
#define RINGTAP_STREAM_GAP _BITUL(1)
/*
 * The oldest sub-buffer was reused. What was read of it since the last request
 * is void, and @first has moved on by more than was released.
 */
#define RINGTAP_STREAM_OVERWRITTEN _BITUL(2)

/**
 * struct ringtap_sync - gives sub-buffers back, and asks for new ones
 * @flags: in: RINGTAP_SYNC_*
 * @release: in: how many of the oldest sub-buffers the reader is done with
 * @first: out: index of the oldest sub-buffer that is not released
 * @ready: out: how many, from @first on, hold a finished packet
 * @committed: out: if none does, how many bytes of events are final in @first
 * @state: out: RINGTAP_STREAM_*
 * @written: out: all events that the stream has put in packets
 * @lost: out: all events that the stream has lost
 * @unencodable: out: those of them that had no plan, or did not fit it
 * @steps_back: out: how many times were raised to keep the stream in order
 */
struct ringtap_sync {
	__u32 flags;
	__u32 release;
	__u32 first;
	__u32 ready;
	__u32 committed;
	__u32 state;
	__aligned_u64 written;
	__aligned_u64 lost;
	__aligned_u64 unencodable;
	__aligned_u64 steps_back;
};

#define RINGTAP_IOC_MAGIC 0xb9

#define RINGTAP_IOC_VERSION \
	_IOR(RINGTAP_IOC_MAGIC, 0x40, struct ringtap_version)
#define RINGTAP_IOC_SETUP _IOW(RINGTAP_IOC_MAGIC, 0x41, struct ringtap_setup)
#define RINGTAP_IOC_ADD_EVENT \
	_IOW(RINGTAP_IOC_MAGIC, 0x42, struct ringtap_event)
#define RINGTAP_IOC_ALLOCATE \
	_IOW(RINGTAP_IOC_MAGIC, 0x43, struct ringtap_buffers)
#define RINGTAP_IOC_OPEN_STREAM \
	_IOW(RINGTAP_IOC_MAGIC, 0x44, struct ringtap_stream_id)
#define RINGTAP_IOC_OWN_THREAD _IO(RINGTAP_IOC_MAGIC, 0x45)
#define RINGTAP_IOC_START _IO(RINGTAP_IOC_MAGIC, 0x46)
#define RINGTAP_IOC_STOP _IO(RINGTAP_IOC_MAGIC, 0x47)
#define RINGTAP_IOC_TASKS _IOWR(RINGTAP_IOC_MAGIC, 0x48, struct ringtap_tasks)
#define RINGTAP_IOC_NOTICES _IOR(RINGTAP_IOC_MAGIC, 0x49, __u32)
#define RINGTAP_IOC_RESUME _IO(RINGTAP_IOC_MAGIC, 0x4a)
#define RINGTAP_IOC_ADD_FUNCTIONS \
	_IOW(RINGTAP_IOC_MAGIC, 0x4b, struct ringtap_functions)
#define RINGTAP_IOC_USER_BYTES _IOW(RINGTAP_IOC_MAGIC, 0x4c, __u32)
#define RINGTAP_IOC_HOLD_MODULES _IO(RINGTAP_IOC_MAGIC, 0x4d)

#define RINGTAP_IOC_SYNC _IOWR(RINGTAP_IOC_MAGIC, 0x60, struct ringtap_sync)

#endif /* _UAPI_RINGTAP_H */

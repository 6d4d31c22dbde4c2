/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface between ringtap.ko and user space. Documentation/uapi.rst
 * describes the order in which to make the requests.
 *
 * Every structure has the same layout on 32-bit and 64-bit systems. Reserved
 * fields and unknown flags must be zero.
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

/* A compact event header is a __u16 id and the low 32 bits of the timestamp. */
#define RINGTAP_COMPACT_HEADER_SIZE 6
/* An extended header is this __u16, a __u32 id and the 64-bit timestamp. */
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
 * @content_size: size of the packet in bits, including this header
 * @packet_size: equal to @content_size, because packets have no padding
 * @packet_seq_num: sequence number. One number is skipped where an unknown
 *         number of events was lost.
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
 * @nr_earlier: how many events the stream's earlier packets held. Unlike the
 *              two fields above, this is already valid while the packet is
 *              open.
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
 * @RINGTAP_OP_COPY: copies @size bytes unchanged
 * @RINGTAP_OP_PRIORITY: writes a __s32 minus RINGTAP_PRIORITY_OFFSET
 * @RINGTAP_OP_TASK: combines four steps: TEXT for a name of RINGTAP_COMM_SIZE
 *         bytes, COPY for a thread id, PRIORITY, and COPY for the rest of @size
 * @RINGTAP_OP_STATE: converts a task state of @size bytes to the value that
 *         LTTng's viewers expect. @base is the state that means preempted.
 * @RINGTAP_OP_RWBS: adds a __u32 with LTTng's flags for a block event's rwbs
 *         string of @size bytes
 * @RINGTAP_OP_GROUP: adds the __u32 thread group id of the thread id at @offset
 * @RINGTAP_OP_BLANK: adds an empty string, which user space may fill in later
 * @RINGTAP_OP_TEXT: writes a string of at most @size characters
 * @RINGTAP_OP_LOC_TEXT: writes the string that a locator points to
 * @RINGTAP_OP_LOC_ARRAY: writes the array that a locator points to
 * @RINGTAP_OP_TAIL_TEXT: writes a string that may extend to the record's end
 * @RINGTAP_OP_TAIL_ARRAY: writes an array that extends to the record's end
 * @RINGTAP_OP_COUNTED_ARRAY: like TAIL_ARRAY, but the __u32 at offset @base
 *         limits the number of elements
 * @RINGTAP_NR_OPS: the first invalid kind
 *
 * @offset, @size and @base are the members of &struct ringtap_op. A locator is
 * ftrace's __data_loc or __rel_loc word, which holds an offset and a length.
 *
 * A string is written with one NUL. An array is written as a __u32 count and
 * that many elements of @size bytes. Every step that changes a value can be
 * reversed; Documentation/formats.rst lists the values.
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
 * @offset: offset of the data, or of its locator, in the record
 * @size: depends on @kind; 1 for a string of variable length
 * @base: for a locator, the record offset that it is relative to. For other
 *        steps, 0 unless the description of @kind gives it a meaning.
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

/*
 * The valid values of @base for RINGTAP_OP_STATE: the state that means
 * preempted since Linux 4.14, and the only older value that LTTng's viewers
 * would misread.
 */
#define RINGTAP_PREEMPTED 256
#define RINGTAP_OLD_PREEMPTED 512

/* Requests to /dev/ringtap */

/* RINGTAP_EVENT_SAY_WHY is supported. */
#define RINGTAP_FEATURE_SAY_WHY _BITUL(0)
/* RINGTAP_IOC_USER_BYTES is supported. */
#define RINGTAP_FEATURE_USER_BYTES _BITUL(1)
/*
 * Events that the ring lost, or that other readers consumed, before
 * RINGTAP_IOC_ALLOCATE are not counted as lost.
 */
#define RINGTAP_FEATURE_FRESH_COUNTS _BITUL(2)
/*
 * RINGTAP_SETUP_MARKERS copies each write() only once, even if several
 * instances receive the marker.
 */
#define RINGTAP_FEATURE_MARKER_ONCE _BITUL(3)
/* RINGTAP_IOC_HOLD_MODULES is supported. */
#define RINGTAP_FEATURE_HOLD_MODULES _BITUL(4)
/* RINGTAP_SETUP_WATCH_TOP also enables RINGTAP_NOTICE_CLEARED. */
#define RINGTAP_FEATURE_NOTICE_CLEARED _BITUL(5)
/* The flags from RINGTAP_EVENT_FILTER to RINGTAP_EVENT_MODULES are supported. */
#define RINGTAP_FEATURE_PROBE_FLAGS _BITUL(6)
/* The request, the context item and the event flag for cgroups are supported. */
#define RINGTAP_FEATURE_CGROUP _BITUL(7)
/* The requests from RINGTAP_IOC_CHANGE_EVENT to _GROW_RING are supported. */
#define RINGTAP_FEATURE_CHANGES _BITUL(8)
/*
 * The caller lacks CAP_SYS_ADMIN, and must use RINGTAP_IOC_USER_SETUP. Unlike the
 * other bits, this one describes the open file.
 */
#define RINGTAP_FEATURE_RESTRICTED _BITUL(9)

/**
 * struct ringtap_version - the reply to RINGTAP_IOC_VERSION
 * @abi: the module's RINGTAP_ABI_VERSION
 * @nr_cpus: one more than the highest possible CPU number
 * @features: RINGTAP_FEATURE_*, the extensions that the module supports
 *
 * This structure and its request are the same in every ABI version.
 */
struct ringtap_version {
	__u32 abi;
	__u32 nr_cpus;
	__u64 features;
};

/* The instance's clock is "mono", which the direct lane reads faster. */
#define RINGTAP_SETUP_MONO_CLOCK _BITUL(0)
/* The direct lane applies the instance's set_event_pid filter. */
#define RINGTAP_SETUP_PID_FILTER _BITUL(1)
/* Copy what is written to any trace_marker into the instance. */
#define RINGTAP_SETUP_MARKERS _BITUL(2)
/* Poll the top instance's tracing_on, and send RINGTAP_NOTICE_TOP_OFF. */
#define RINGTAP_SETUP_WATCH_TOP _BITUL(3)

/*
 * The context fields that the direct lane can add to each event, in this order.
 * The task's name takes RINGTAP_COMM_SIZE bytes, the id of its cgroup is a
 * __u64, and every other item is a __u32.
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
	RINGTAP_CONTEXT_CGROUP,
	RINGTAP_NR_CONTEXT_ITEMS,
};

/**
 * struct ringtap_setup - sets up a recording on the open file
 * @abi: the caller's RINGTAP_ABI_VERSION
 * @flags: RINGTAP_SETUP_*
 * @context: one bit for each &enum ringtap_context_item to record
 * @cpumask_size: size of the mask at @cpumask in bytes; 0 for all CPUs
 * @cpumask: address of a mask of the CPUs that the direct lane records, in the
 *           format of sched_setaffinity()
 * @uuid: the trace's UUID, which is written to every packet
 * @instance: name of the ftrace instance; empty for the top instance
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

/* The context items that tracefs shows too, and that need no CAP_SYS_ADMIN. */
#define RINGTAP_USER_CONTEXT \
	(_BITUL(RINGTAP_CONTEXT_PID) | _BITUL(RINGTAP_CONTEXT_COMM))

/* The files of an instance that &struct ringtap_user_setup refers to. */
#define RINGTAP_USER_SETTINGS                                          \
	"tracing_on", "set_event", "set_event_pid", "tracing_cpumask", \
		"trace_options", "current_tracer", "buffer_size_kb"
#define RINGTAP_NR_USER_SETTINGS 7
#define RINGTAP_USER_PIPE "per_cpu/cpu0/trace_pipe_raw"

/**
 * struct ringtap_user_setup - sets up a recording without CAP_SYS_ADMIN
 * @setup: as for RINGTAP_IOC_SETUP
 * @settings: the instance's RINGTAP_USER_SETTINGS, open for writing
 * @pipe: the instance's RINGTAP_USER_PIPE, open for reading
 * @top_switch: the top instance's tracing_on, open for reading
 * @user_bytes: the instance's syscall_user_buf_size, open for writing; or -1.
 *              RINGTAP_IOC_USER_BYTES is refused without it.
 *
 * The file descriptors prove the caller's rights in tracefs. They may be closed
 * after the request.
 */
struct ringtap_user_setup {
	struct ringtap_setup setup;
	__s32 settings[RINGTAP_NR_USER_SETTINGS];
	__s32 pipe;
	__s32 top_switch;
	__s32 user_bytes;
};

/* Drop the event when the recorder raises it in task context. */
#define RINGTAP_EVENT_HIDE_OWN _BITUL(0)
/* Do not add the event. Only check whether the direct lane would accept it. */
#define RINGTAP_EVENT_ONLY_ASK _BITUL(1)
/*
 * Return a positive &enum ringtap_refusal instead of failing with EOPNOTSUPP.
 */
#define RINGTAP_EVENT_SAY_WHY _BITUL(2)
/* Record only what passes the event's filter in the instance. */
#define RINGTAP_EVENT_FILTER _BITUL(3)
/* Follow the event with ftrace:kernel_stack, which must be on the lane. */
#define RINGTAP_EVENT_KERNEL_STACK _BITUL(4)
/* Follow the event with ftrace:user_stack, which must be on the lane. */
#define RINGTAP_EVENT_USER_STACK _BITUL(5)
/* Take the kernel stack only if the event passes its filter in the instance. */
#define RINGTAP_EVENT_FILTER_STACK _BITUL(6)
/*
 * Accept an event of a loadable module. The lane drops the event when its module
 * is unloaded, so the caller must add it again after the next
 * RINGTAP_NOTICE_MODULE. If the lane has buffers, this flag also lets it accept
 * any event except ftrace:function while the recording runs.
 */
#define RINGTAP_EVENT_MODULES _BITUL(7)
/*
 * Ring lane only: add RINGTAP_CONTEXT_CGROUP to the event, as its only context
 * field. The value is 0 if the module no longer knows it.
 */
#define RINGTAP_EVENT_CGROUP _BITUL(8)

/**
 * enum ringtap_refusal - why the direct lane does not accept an event
 * @RINGTAP_REFUSAL_NONE: the event is accepted
 * @RINGTAP_REFUSAL_NO_PROBE: the lane has no probe for this event
 * @RINGTAP_REFUSAL_NOT_BUILT: the probe did not compile or link for this kernel
 * @RINGTAP_REFUSAL_LAYOUT: the layout of the probe's record does not match the
 *         running kernel or the plan
 * @RINGTAP_REFUSAL_UNSAFE: the module cannot verify that the probe is safe on
 *         this kernel
 * @RINGTAP_REFUSAL_OLD_KERNEL: the kernel lacks a feature that the probe needs
 * @RINGTAP_REFUSAL_USER_BYTES: the event includes user memory, and
 *         RINGTAP_IOC_USER_BYTES has not been called
 * @RINGTAP_REFUSAL_PATTERN: an earlier RINGTAP_IOC_ADD_FUNCTIONS failed
 * @RINGTAP_REFUSAL_NO_STACK: the event asks for a kind of stack that is not on
 *         the lane
 * @RINGTAP_REFUSAL_NO_FPROBE: the kernel has no fprobe that can stand in for
 *         the function graph tracer
 *
 * Later versions of the module may add more reasons.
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
	RINGTAP_REFUSAL_NO_STACK,
	RINGTAP_REFUSAL_NO_FPROBE,
};

/**
 * struct ringtap_event - an event to record, and its plan
 * @lane: an &enum ringtap_lane_id
 * @flags: RINGTAP_EVENT_*
 * @type: ftrace's id of the event
 * @id: the event's CTF id, below RINGTAP_EXTENDED_ID
 * @tags: bits whose meaning the caller defines; see &ringtap_subbuf.tags
 * @nr_ops: number of steps at @ops; at most RINGTAP_MAX_OPS
 * @reserved: must be zero
 * @ops: address of an array of &struct ringtap_op
 * @system: the event's system, as in tracefs
 * @name: the event's name, as in tracefs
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

/**
 * struct ringtap_change - new flags for an event of the direct lane
 * @id: the event's &ringtap_event.id
 * @flags: the flags from RINGTAP_EVENT_FILTER to RINGTAP_EVENT_FILTER_STACK
 */
struct ringtap_change {
	__u32 id;
	__u32 flags;
};

/* Never trace the matching functions, even if another pattern selects them. */
#define RINGTAP_FUNCTIONS_HIDE _BITUL(0)

/**
 * struct ringtap_functions - a filter for ftrace:function on the direct lane
 * @flags: RINGTAP_FUNCTIONS_*
 * @reserved: must be zero
 * @pattern: a glob, which must match at least one function
 */
struct ringtap_functions {
	__u32 flags;
	__u32 reserved;
	char pattern[RINGTAP_NAME_SIZE];
};

/**
 * struct ringtap_graph_functions - functions whose calls and returns to record
 * @count: number of addresses; at most RINGTAP_MAX_GRAPH_FUNCTIONS
 * @reserved: must be zero
 * @addresses: address of an array of __u64, with values from ftrace's
 *             available_filter_functions_addrs. A function that is given twice
 *             is recorded twice.
 */
struct ringtap_graph_functions {
	__u32 count;
	__u32 reserved;
	__aligned_u64 addresses;
};

#define RINGTAP_MAX_GRAPH_FUNCTIONS 16384

/*
 * Limit the ring lane too. This adds a cost to every context switch and
 * wake-up, so set it only if that lane has more than markers to record.
 */
#define RINGTAP_CGROUP_RING _BITUL(0)

/**
 * struct ringtap_cgroup - limits a recording to the tasks in a cgroup
 * @fd: a directory of the cgroup v2 hierarchy; its descendants count too
 * @flags: RINGTAP_CGROUP_*
 */
struct ringtap_cgroup {
	__s32 fd;
	__u32 flags;
};

/*
 * The largest value for RINGTAP_IOC_USER_BYTES. That request passes the
 * instance's syscall_user_buf_size to the direct lane, because a module cannot
 * read the setting itself.
 */
#define RINGTAP_MAX_USER_BYTES 165

#define RINGTAP_MIN_SUBBUF_SIZE (8u << 10)
#define RINGTAP_MAX_SUBBUF_SIZE (4u << 20)

/*
 * Direct lane only: when the buffer is full, overwrite the oldest sub-buffer.
 */
#define RINGTAP_BUFFERS_OVERWRITE _BITUL(0)

/**
 * struct ringtap_buffers - allocates a lane's relay buffers
 * @lane: an &enum ringtap_lane_id
 * @subbuf_size: size of a sub-buffer, which holds one packet; a multiple of the
 *               page size
 * @nr_subbufs: number of sub-buffers per CPU; at least 2
 * @flags: RINGTAP_BUFFERS_*
 */
struct ringtap_buffers {
	__u32 lane;
	__u32 subbuf_size;
	__u32 nr_subbufs;
	__u32 flags;
};

/**
 * struct ringtap_stream_id - identifies the stream of one lane on one CPU
 * @lane: an &enum ringtap_lane_id
 * @cpu: a CPU that has been online at some time since the lane's buffers were
 *       allocated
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
	/* Each exited task is returned only once. */
	RINGTAP_TASKS_EXITED,
};

/**
 * struct ringtap_tasks - requests a list of tasks
 * @set: an &enum ringtap_task_set
 * @count: in: capacity of @tasks; out: number of entries stored. If the array
 *         was filled, there may be more tasks.
 * @tasks: address of an array of &struct ringtap_task
 */
struct ringtap_tasks {
	__u32 set;
	__u32 count;
	__aligned_u64 tasks;
};

#define RINGTAP_MAX_TASKS (4u << 20)

/*
 * Notifications. /dev/ringtap polls as readable while any of these bits is
 * pending. RINGTAP_IOC_NOTICES returns the bits and clears them.
 */

/* The list of exited tasks is filling up. Read it with RINGTAP_IOC_TASKS. */
#define RINGTAP_NOTICE_EXITED _BITUL(0)
/* A CPU has come online, so its streams can be opened. */
#define RINGTAP_NOTICE_CPU _BITUL(1)
/* A module with events is loading, and waits briefly for RINGTAP_IOC_RESUME. */
#define RINGTAP_NOTICE_MODULE _BITUL(2)
/* The top instance's tracing_on changed from 1 to 0. This may be sent twice. */
#define RINGTAP_NOTICE_TOP_OFF _BITUL(3)
/*
 * Sent only after RINGTAP_IOC_HOLD_MODULES: a module is being loaded or
 * unloaded. Its symbols are in /proc/kallsyms, and it waits briefly for
 * RINGTAP_IOC_RESUME.
 */
#define RINGTAP_NOTICE_CODE _BITUL(4)
/*
 * The recording's ring was cleared. The module can detect this only if at least
 * one event had been read from the ring.
 */
#define RINGTAP_NOTICE_CLEARED _BITUL(5)

/* Requests to a stream's file */

/* Do not wait for ring pages or packets to fill. */
#define RINGTAP_SYNC_FLUSH _BITUL(0)

/*
 * The ring lane stopped because the relay buffer is full. Release sub-buffers,
 * and repeat the request.
 */
#define RINGTAP_STREAM_MORE _BITUL(0)
/* An unknown number of events was lost after the last packet. */
#define RINGTAP_STREAM_GAP _BITUL(1)
/*
 * The oldest sub-buffer was overwritten. Discard whatever was read from it
 * since the last request. @first may have advanced by more than @release.
 */
#define RINGTAP_STREAM_OVERWRITTEN _BITUL(2)

/**
 * struct ringtap_sync - releases sub-buffers, and reports which ones are ready
 * @flags: in: RINGTAP_SYNC_*
 * @release: in: how many of the oldest sub-buffers the reader is done with
 * @first: out: index of the oldest sub-buffer that is not released
 * @ready: out: how many sub-buffers, starting at @first, hold a finished packet
 * @committed: out: with RINGTAP_SYNC_FLUSH and if @ready is 0, the bytes of
 *             complete events in the open packet at @first; otherwise 0
 * @state: out: RINGTAP_STREAM_*
 * @written: out: total number of events that the stream has written to packets
 * @lost: out: total number of events that the stream has lost
 * @unencodable: out: how many of the lost events had no plan, or did not match
 *               it
 * @steps_back: out: how many timestamps were raised to keep the stream in order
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
#define RINGTAP_IOC_CGROUP _IOW(RINGTAP_IOC_MAGIC, 0x4e, struct ringtap_cgroup)
#define RINGTAP_IOC_ADD_GRAPH \
	_IOW(RINGTAP_IOC_MAGIC, 0x4f, struct ringtap_graph_functions)
#define RINGTAP_IOC_CHANGE_EVENT \
	_IOW(RINGTAP_IOC_MAGIC, 0x50, struct ringtap_change)
#define RINGTAP_IOC_REMOVE_EVENT _IOW(RINGTAP_IOC_MAGIC, 0x51, __u32)
#define RINGTAP_IOC_FOLLOW_RING _IOW(RINGTAP_IOC_MAGIC, 0x52, __u32)
#define RINGTAP_IOC_GROW_RING _IOW(RINGTAP_IOC_MAGIC, 0x53, __u64)
#define RINGTAP_IOC_USER_SETUP \
	_IOW(RINGTAP_IOC_MAGIC, 0x54, struct ringtap_user_setup)

#define RINGTAP_IOC_SYNC _IOWR(RINGTAP_IOC_MAGIC, 0x60, struct ringtap_sync)

#endif /* _UAPI_RINGTAP_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Generates the probes for the events in DIRECT_HEADER, one of the kernel's
 * event headers. The header is included several times, with the same macro
 * stages that generate ftrace's probes. Since ringtap describes no event
 * itself, the probes always match the kernel that they are built for.
 */
#include <linux/tracepoint.h>

#include "probe.h"
#include "table.h"
#ifdef DIRECT_INLINE
#include "inline.h"
#endif

/*
 * Some headers define their helpers only if CREATE_TRACE_POINTS is set. Set it
 * to get those helpers, but make the macros that would create the tracepoints
 * expand to nothing.
 */
#undef DEFINE_TRACE
#undef DEFINE_TRACE_FN
#undef DEFINE_TRACE_SYSCALL
#undef TRACEPOINTS_ENABLED
#define DEFINE_TRACE(...)
#define DEFINE_TRACE_FN(...)
#define DEFINE_TRACE_SYSCALL(...)
#define CREATE_TRACE_POINTS
#include DIRECT_HEADER
#undef CREATE_TRACE_POINTS
#define TRACE_HEADER_MULTI_READ

/* Reduce all event macros to DECLARE_EVENT_CLASS() and DEFINE_EVENT(). */
#define TRACE_EVENT(name, proto, args, tstruct, assign, print)              \
	DECLARE_EVENT_CLASS(name, PARAMS(proto), PARAMS(args),              \
			    PARAMS(tstruct), PARAMS(assign), PARAMS(print)) \
	DEFINE_EVENT(name, name, PARAMS(proto), PARAMS(args))
#define TRACE_EVENT_FN(name, proto, args, tstruct, assign, print, reg, unreg) \
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(tstruct),       \
		    PARAMS(assign), PARAMS(print))
#define TRACE_EVENT_SYSCALL TRACE_EVENT_FN
#define TRACE_EVENT_CONDITION(name, proto, args, cond, tstruct, assign, print) \
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(tstruct),        \
		    PARAMS(assign), PARAMS(print))
#define DEFINE_EVENT_PRINT(class, name, proto, args, print) \
	DEFINE_EVENT(class, name, PARAMS(proto), PARAMS(args))
#define DEFINE_EVENT_CONDITION(class, name, proto, args, cond) \
	DEFINE_EVENT(class, name, PARAMS(proto), PARAMS(args))
#define TRACE_EVENT_FN_COND(name, proto, args, cond, tstruct, assign, print, \
			    reg, unreg)                                      \
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(tstruct),      \
		    PARAMS(assign), PARAMS(print))
#define DEFINE_EVENT_FN(class, name, proto, args, reg, unreg) \
	DEFINE_EVENT(class, name, PARAMS(proto), PARAMS(args))
#define TRACE_EVENT_NOP(...)
#define DEFINE_EVENT_NOP(...)
#define DECLARE_TRACE(...)
#undef DECLARE_TRACE_CONDITION
#define DECLARE_TRACE_CONDITION(...)
#define DECLARE_TRACE_EVENT(...)
#define DECLARE_TRACE_EVENT_CONDITION(...)
#define DEFINE_EVENT(...)

/*
 * Each pass below defines DIRECT_CLASS(), which is expanded for every class
 * unless choose-classes has defined DIRECT_SKIP_<class>.
 */
#define DIRECT_IF_0(...)
#define DIRECT_IF_1(...) __VA_ARGS__
#define DIRECT_IF(option) __PASTE(DIRECT_IF_, __is_defined(option))
#define DIRECT_UNLESS_1(...)
#define DIRECT_UNLESS_0(...) __VA_ARGS__
#define DIRECT_UNLESS(skip) __PASTE(DIRECT_UNLESS_, __is_defined(skip))
#define DECLARE_EVENT_CLASS(class, proto, args, tstruct, assign, print)    \
	DIRECT_UNLESS(DIRECT_SKIP_##class)                                 \
	(DIRECT_CLASS(class, PARAMS(proto), PARAMS(args), PARAMS(tstruct), \
		      PARAMS(assign)))

/* Pass 1: the structure of the record. */
#include <trace/stages/stage1_struct_define.h>
#undef TRACE_DEFINE_ENUM
#undef TRACE_DEFINE_SIZEOF
#define TRACE_DEFINE_ENUM(value)
#define TRACE_DEFINE_SIZEOF(type)
#define DIRECT_CLASS(class, proto, args, tstruct, assign) \
	struct record_##class                             \
	{                                                 \
		struct trace_entry ent;                   \
		tstruct char __data[];                    \
	};
#include DIRECT_HEADER

/* Pass 2: the offsets of the record's dynamic arrays. */
#include <trace/stages/stage2_data_offsets.h>
#undef DIRECT_CLASS
#define DIRECT_CLASS(class, proto, args, tstruct, assign) \
	struct offsets_##class                            \
	{                                                 \
		tstruct;                                  \
	};
#include DIRECT_HEADER

/* Pass 3: the record's fields, to compare with those of the running kernel. */
#include <trace/stages/stage3_trace_output.h>
#include <trace/stages/stage4_event_fields.h>
#undef DIRECT_CLASS
#define DIRECT_CLASS(class, proto, args, tstruct, assign)     \
	static const struct trace_event_fields __maybe_unused \
		fields_##class[] = { tstruct{} };
#include DIRECT_HEADER

/* Pass 4: a function that computes the size of the dynamic arrays. */
#include <trace/stages/stage5_get_offsets.h>
#undef DIRECT_CLASS
#define DIRECT_CLASS(class, proto, args, tstruct, assign)                   \
	static __always_inline int measure_##class(struct offsets_##class * \
							   __data_offsets,  \
						   proto)                   \
	{                                                                   \
		struct record_##class __maybe_unused *entry;                \
		int __maybe_unused __item_length;                           \
		int __data_size = 0;                                        \
		tstruct;                                                    \
		return __data_size;                                         \
	}
#include DIRECT_HEADER

/*
 * A switch and a wake-up are about a second task, whose cgroup counts too.
 * DIRECT_OTHER_TASK() gives that parameter of a class, or NULL. These two classes
 * also get a PROBE_TASKS.
 */
#define DIRECT_HAS_TASKS_sched_switch 1
#define DIRECT_HAS_TASKS_sched_wakeup_template 1
#define DIRECT_TASK_OF_sched_switch 0, next
#define DIRECT_TASK_OF_sched_wakeup_template 0, p
#define DIRECT_SECOND(first, second, ...) second
#define DIRECT_SECOND_OF(...) DIRECT_SECOND(__VA_ARGS__)
#define DIRECT_OTHER_TASK(class) \
	DIRECT_SECOND_OF(DIRECT_TASK_OF_##class, NULL, 0)

/*
 * Some events leave a field unset, which would then hold bytes of an earlier
 * record. The common headers are spared this cost: the tests compare their
 * events with ftrace's.
 */
#ifdef DIRECT_INLINE
#define DIRECT_CLEAR(entry)
#else
#define DIRECT_CLEAR(entry)                                   \
	memset((u8 *)(entry) + sizeof(struct trace_entry), 0, \
	       sizeof(*(entry)) - sizeof(struct trace_entry))
#endif

/*
 * Pass 5: the probes. Their variables start with underscores, so that they
 * cannot clash with the parameters in @proto.
 */
#include <trace/stages/stage6_event_callback.h>
#undef DIRECT_CLASS
#define DIRECT_CLASS(class, proto, args, tstruct, assign)                       \
	static noinline void __maybe_unused probe_##class(void *__event, proto) \
	{                                                                       \
		struct offsets_##class __maybe_unused __data_offsets;           \
		RINGTAP_PROBE_RECORD(                                           \
			__event, DIRECT_OTHER_TASK(class),                      \
			struct record_##class,                                  \
			sizeof(*entry) +                                        \
				measure_##class(&__data_offsets, args),         \
			DIRECT_CLEAR(entry);                                    \
			tstruct; { assign; });                                  \
	}                                                                       \
	DIRECT_INLINE_PROBES(class, PARAMS(proto), PARAMS(args),                \
			     PARAMS(tstruct), PARAMS(assign))

#ifdef DIRECT_INLINE
#define DIRECT_INLINE_PROBE(class, prefix, kind, proto, args, tstruct, assign) \
	static void __maybe_unused prefix##class(void *__event, proto)         \
	{                                                                      \
		struct offsets_##class __maybe_unused __data_offsets = {};     \
		enum ringtap_inline_result __outcome = RINGTAP_PROBE_INLINE(   \
			__event, kind, DIRECT_OTHER_TASK(class),               \
			struct record_##class, tstruct;                        \
			{ assign; });                                          \
		if (__outcome == INLINE_HELD)                                  \
			retry_##class(__event, args);                          \
		else if (__outcome == INLINE_REFUSED)                          \
			probe_##class(__event, args);                          \
	}
#define DIRECT_INLINE_PROBES(class, proto, args, tstruct, assign)               \
	static noinline void __maybe_unused retry_##class(void *__event, proto) \
	{                                                                       \
		ringtap_inline_release(__event);                                \
		probe_##class(__event, args);                                   \
	}                                                                       \
	DIRECT_INLINE_PROBE(class, in_place_, PROBE_IN_PLACE, PARAMS(proto),    \
			    PARAMS(args), PARAMS(tstruct), PARAMS(assign))      \
	DIRECT_INLINE_PROBE(class, fixed_, PROBE_FIXED, PARAMS(proto),          \
			    PARAMS(args), PARAMS(tstruct), PARAMS(assign))      \
	DIRECT_IF(DIRECT_HAS_TASKS_##class)                                     \
	(DIRECT_INLINE_PROBE(class, tasks_, PROBE_TASKS, PARAMS(proto),         \
			     PARAMS(args), PARAMS(tstruct), PARAMS(assign)))
/* A class with dynamic arrays has offsets, and gets no inline probe. */
#define DIRECT_INLINE_MEMBERS(class)                                      \
	sizeof(struct offsets_##class) ? NULL : fixed_##class,            \
		sizeof(struct offsets_##class) ? NULL : in_place_##class, \
		DIRECT_IF(DIRECT_HAS_TASKS_##class)(DIRECT_TASKS_MEMBER(class))
#define DIRECT_TASKS_MEMBER(class)                                           \
	sizeof(struct offsets_##class) ||                                    \
			sizeof(struct record_##class) > INLINE_SWITCH_SIZE ? \
		NULL :                                                       \
		tasks_##class
#else
#define DIRECT_INLINE_PROBES(...)
#define DIRECT_INLINE_MEMBERS(class)
#endif
#include DIRECT_HEADER

/*
 * Pass 6: a struct ringtap_probe for each event, placed in the section that
 * tracepoints.c searches. Some headers have no semicolon after an event.
 */
#undef DIRECT_CLASS
#undef DEFINE_EVENT
#define DIRECT_CLASS(...)
#define DEFINE_EVENT(class, event, proto, args)                                   \
	static const struct ringtap_probe entry_##event RINGTAP_PROBE_SECTION = { \
		.system = __stringify(TRACE_SYSTEM),                              \
		.name = #event,                                                   \
		DIRECT_UNLESS(DIRECT_SKIP_##class)(DIRECT_MEMBERS(class))         \
	};
#define DIRECT_MEMBERS(class)                                         \
	.functions = { probe_##class, DIRECT_INLINE_MEMBERS(class) }, \
	.fields = fields_##class, .fixed_size = sizeof(struct record_##class)
#include DIRECT_HEADER

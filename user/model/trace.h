/* SPDX-License-Identifier: GPL-2.0-only */
/* The description of a trace: everything except its packets. */
#ifndef RINGTAP_MODEL_TRACE_H
#define RINGTAP_MODEL_TRACE_H

#include "schema/schema.h"
#include "util/cpus.h"
#include "util/units.h"

/* Limits on what is read from a stored trace. */
#define MAX_TEXT_SIZE (256 * MIB)
#define MAX_FORMAT_SIZE (256 * KIB)
#define MAX_INSTANCES 1024

/* Texts that trace.dat needs, and that CTF keeps as side data. */
enum trace_text {
	TEXT_UNAME,
	TEXT_HEADER_PAGE,
	TEXT_HEADER_EVENT,
	TEXT_KALLSYMS,
	TEXT_PRINTK_FORMATS,
	TEXT_CMDLINES,
	/* The text of each CPU's stats file, each followed by a NUL. */
	TEXT_CPU_STATS,
	/*
	 * The report of a latency tracer. A trace that has one has no events.
	 */
	TEXT_LATENCY,
	/* The tasks and disks at the start; see model/state.h. */
	TEXT_STATE,
	/* See format/dat/kept_options.h. */
	TEXT_DAT_OPTIONS,
	/* See model/moves.h. */
	TEXT_MOVES,
	/* See model/mappings.h. */
	TEXT_MAPPINGS,
	NR_TRACE_TEXTS,
};

/*
 * The system name of the placeholder classes for events whose format is missing
 * from a trace.dat.
 */
#define NO_FORMAT_SYSTEM "no_format"

/**
 * struct trace_clock - the clock of the events' timestamps
 * @name: ftrace's name for the clock
 * @frequency: ticks per second; 0 if the clock does not measure time
 * @epoch_ns: the wall-clock time at tick 0; 0 if unknown
 * @show_date: `report` and the readers of a trace.dat show wall-clock times
 * @uuid: The clock's UUID as text, or empty. It is set if a trace is stored as
 *        one CTF directory for each instance, so that the directories share it.
 * @is_rate_given: @frequency is from &struct time_options
 * @offset: added to the times that are shown; no format stores it
 */
struct trace_clock {
	char name[32];
	u64 frequency;
	u64 epoch_ns;
	bool show_date;
	char uuid[37];
	bool is_rate_given;
	s64 offset;
};

/**
 * struct trace_instance - an ftrace instance other than the top one
 * @name: a valid directory name
 * @clock: its clock
 * @machine: In a trace that merges several machines or boots, the one that this
 *           instance is from. Its texts, word size and number of CPUs apply to the
 *           instance's events, and it has no classes. Otherwise NULL.
 */
struct trace_instance {
	char *name;
	struct trace_clock clock;
	const struct trace *machine;
};

/**
 * struct trace - the description of a trace
 * @uuid: identifies the trace; every CTF packet header has it
 * @clock: the clock of the top instance
 * @begin: the timestamp at which recording began
 * @nr_cpus: one more than the highest CPU number
 * @page_size: the size of a ring buffer page
 * @long_size: sizeof(long) in the traced kernel
 * @is_foreign: its trace.dat form has the opposite of the native byte order
 * @ends_early: the recorder stopped before it completed the trace
 * @instances: The instances other than the top one. A recording has none.
 * @schema: its event classes
 * @texts: indexed by &enum trace_text
 */
struct trace {
	u8 uuid[RINGTAP_UUID_SIZE];
	struct trace_clock clock;
	u64 begin;
	u32 nr_cpus;
	u32 page_size;
	u32 long_size;
	bool is_foreign;
	bool ends_early;
	VEC(struct trace_instance) instances;
	struct schema schema;
	struct buf texts[NR_TRACE_TEXTS];
};

void trace_init(struct trace *trace);
void trace_new_uuid(struct trace *trace);
void print_uuid(struct buf *out, const u8 *uuid, const char *dash);
u32 page_header_long_size(const char *header_page);
int trace_read_page_header(struct trace *trace);
void trace_complete_page_header(struct trace *trace);
u64 trace_clock_to_ns(const struct trace_clock *clock, u64 ticks);
bool trace_instance_name_is_valid(const char *name);
bool trace_has_instance(const struct trace *trace, const char *name);
void trace_free(struct trace *trace);

/* Returns the time that `report` prints, in nanoseconds or in ticks. */
static inline u64 trace_shown_time(const struct trace_clock *clock, u64 ticks)
{
	u64 ns = likely(clock->frequency == NS_PER_S) ?
			 ticks :
			 trace_clock_to_ns(clock, ticks);

	return ns + clock->offset +
	       (clock->show_date ? clock->epoch_ns / NS_PER_US * NS_PER_US : 0);
}

/*
 * @instance is 0 for the top instance, or 1 + an index into &trace.instances.
 */
static inline const struct trace_clock *trace_clock_of(
	const struct trace *trace, u32 instance)
{
	return instance ? &trace->instances.items[instance - 1].clock :
			  &trace->clock;
}

/* Returns the description that has the task names and symbols of @instance. */
static inline const struct trace *trace_machine_of(const struct trace *trace,
						   u32 instance)
{
	return (instance ? trace->instances.items[instance - 1].machine : NULL) ?:
		       trace;
}

#endif /* RINGTAP_MODEL_TRACE_H */

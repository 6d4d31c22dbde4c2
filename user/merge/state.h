/* SPDX-License-Identifier: GPL-2.0-only */
/* The structures that the files of merge/ share. */
#ifndef RINGTAP_MERGE_STATE_H
#define RINGTAP_MERGE_STATE_H

#include "format/format.h"
#include "util/map.h"

/* A class of a part, as the merged trace has it. */
struct merged_class {
	const struct event_class *class;
	bool is_alike;
};

/**
 * struct part - one of the traces
 * @path: its path
 * @argument: the index of the argument that names it or its folder
 * @input: the trace while it is open, and otherwise NULL
 * @classes: while it is open, indexed by its own class ids, and filled on demand
 * @users: the number of its streams that are being read
 */
struct part {
	char *path;
	size_t argument;
	struct input *input;
	struct merged_class *classes;
	size_t users;
};

/**
 * struct machine - the parts that share a clock, task names and symbols
 * @trace: the clock, and the texts of all its parts; it has no classes
 * @part: its first part, for messages
 * @boot: The first machine with the same boot and clock. That is this one, unless
 *        the inputs are kept apart.
 * @undated: a part that does not give the wall-clock time, or NULL
 * @trace_id: the id by which a guest's trace.dat refers to it, or 0
 * @host_id: for a guest whose times are on its host's clock, the host's @trace_id
 * @earliest: the time of the first event in its earliest part
 * @latest: the same for its latest part
 * @is_converted: its timestamps are converted to nanoseconds, and @shift is added
 * @shift: see @is_converted
 */
struct machine {
	struct trace trace;
	const struct part *part;
	struct machine *boot;
	const struct part *undated;
	u64 trace_id;
	u64 host_id;
	u64 earliest;
	u64 latest;
	bool is_converted;
	u64 shift;
};

/**
 * struct part_stream - a stream of a part that has an event or a loss
 * @part: the part
 * @index: its position in the part's &input.streams
 * @cpu: its CPU
 * @size: its size in bytes
 * @first: the timestamp of its first event, or of its end if it has none
 * @last: the timestamp of its last event
 * @class_ids: the merged ids of the classes that have events in it
 */
struct part_stream {
	struct part *part;
	size_t index;
	u32 cpu;
	u64 size;
	u64 first;
	u64 last;
	VEC(u16) class_ids;
};

/**
 * struct part_instance - an ftrace instance of a part
 * @part: the part
 * @name: the instance's name; empty for the top one
 * @machine: its machine and clock
 * @clock: its own clock, which counts only with &merge.instance_names
 * @first: the earliest &part_stream.first
 * @last: the latest &part_stream.last
 * @streams: at least one, except with &merge.instance_names
 * @merged_instance: its instance in the merged trace; see &packet_source.instance
 */
struct part_instance {
	const struct part *part;
	char *name;
	struct machine *machine;
	struct trace_clock clock;
	u64 first;
	u64 last;
	VEC(struct part_stream) streams;
	u32 merged_instance;
};

/**
 * struct argument - a trace or a folder that the user has named
 * @name: the last component of its path
 * @times: see &trace_list.times
 * @nr_cpus: the most CPUs that one of its parts has
 */
struct argument {
	char *name;
	struct time_options times;
	u32 nr_cpus;
};

/**
 * struct merge - several traces that are read as one
 * @input: the merged trace
 * @output: see &trace_list.output
 * @instance_names: &trace_list.instances, or NULL if that is empty
 * @arguments: one for each of &trace_list.arguments
 * @parts: the traces; the array does not move once a part has been opened
 * @machines: in the order in which they were found
 * @instances: the instances of all parts
 * @unused_classes: during the scan, a class for each name that has had no event
 * @assumed: The first part that was taken to be from the boot of @assumed_like without
 *           proof, or NULL
 * @assumed_like: see @assumed
 * @drops_context: some class has lost the items of --context
 * @nr_open: the number of parts that are open
 */
struct merge {
	struct input input;
	const struct format *output;
	char **instance_names;
	VEC(struct argument) arguments;
	VEC(struct part) parts;
	VEC(struct machine *) machines;
	VEC(struct part_instance) instances;
	struct map unused_classes;
	const struct part *assumed;
	const struct part *assumed_like;
	bool drops_context;
	size_t nr_open;
};

static inline bool has_separate_inputs(const struct merge *merge)
{
	return (!merge->output ||
		merge->output->features & FORMAT_KEEPS_INPUTS_APART) &&
	       merge->arguments.count > 1 && !merge->instance_names;
}

/* Converts a timestamp of @machine to the clock of the merged trace. */
static inline u64 merged_ticks(const struct machine *machine, u64 ticks)
{
	if (likely(!machine->is_converted))
		return ticks;
	ticks = trace_clock_to_ns(&machine->trace.clock, ticks) +
		machine->shift;
	/* A negative shift can put a time from before the first event below 0. */
	return (s64)ticks < 0 ? 0 : ticks;
}

#endif /* RINGTAP_MERGE_STATE_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "merge/clocks.h"
#include "model/uname.h"
#include "util/log.h"

/*
 * Each tracer measures the wall-clock time at tick 0 by itself. Results that are
 * further apart are from two boots, or from two machines of one name.
 */
#define MAX_EPOCH_ERROR (100 * NS_PER_MS)

static u64 distance(u64 a, u64 b)
{
	return max_u64(a, b) - min_u64(a, b);
}

/* Two recordings measure the rate of a cycle counter a little differently. */
static bool is_same_clock(const struct trace_clock *a,
			  const struct trace_clock *b)
{
	return streq(a->name, b->name) &&
	       distance(a->frequency, b->frequency) <= a->frequency / 100;
}

static enum uname_match compare_hosts(const struct trace *a,
				      const struct trace *b)
{
	return uname_compare(buf_text(&a->texts[TEXT_UNAME]),
			     buf_text(&b->texts[TEXT_UNAME]));
}

/* Returns true if the timestamps of @clock, in @trace, count as those of @machine. */
static bool is_same_boot(const struct trace *machine, const struct trace *trace,
			 const struct trace_clock *clock)
{
	enum uname_match host = compare_hosts(machine, trace);
	bool has_epochs = machine->clock.epoch_ns && clock->epoch_ns;

	if (host == UNAME_DIFFERS || !is_same_clock(&machine->clock, clock))
		return false;
	if (host == UNAME_MAY_MATCH)
		return !has_epochs && machine->long_size == trace->long_size &&
		       machine->nr_cpus == trace->nr_cpus;
	return !has_epochs || distance(machine->clock.epoch_ns,
				       clock->epoch_ns) <= MAX_EPOCH_ERROR;
}

/* Returns the id with which the trace.dat option @wanted begins, or 0. */
static u64 read_id(const struct trace *trace, enum dat_option wanted)
{
	struct kept_option option = {};

	while (kept_options_next(&trace->texts[TEXT_DAT_OPTIONS], &option))
		if (option.id == wanted && option.size >= sizeof(u64))
			return load_u64(option.data);
	return 0;
}

/* Returns the machine of @clock, which is a clock of @part. It may be a new one. */
struct machine *machine_find(struct merge *merge, const struct part *part,
			     const struct trace_clock *clock)
{
	const struct trace *trace = &part->input->trace;
	u64 host_id = read_id(trace, DAT_OPTION_TIME_SHIFT);
	struct machine **known, *machine;

	vec_for_each(known, &merge->machines) {
		struct trace_clock *shared = &(*known)->trace.clock;

		if ((*known)->part == part && is_same_clock(shared, clock))
			return *known;
		if (!is_same_boot(&(*known)->trace, trace, clock) ||
		    (*known)->host_id != host_id)
			continue;
		if (compare_hosts(&(*known)->trace, trace) == UNAME_MAY_MATCH &&
		    !merge->input.options.is_silent)
			warning("%s and %s do not both name their machine; their times are comparable only if they are from one boot",
				(*known)->part->path, part->path);
		shared->epoch_ns = shared->epoch_ns ?: clock->epoch_ns;
		shared->show_date |= clock->show_date;
		return *known;
	}

	machine = xzalloc(sizeof(*machine));
	*machine = (struct machine){
		.trace = { .clock = *clock,
			   .long_size = trace->long_size,
			   .is_foreign = trace->is_foreign },
		.part = part,
		.trace_id = read_id(trace, DAT_OPTION_TRACEID),
		.host_id = host_id,
		.earliest = END_OF_TRACE
	};
	vec_push(&merge->machines, machine);
	return machine;
}

/* Returns the machine whose clock @machine has: its host if it is a guest. */
static const struct machine *owner_of_clock(const struct merge *merge,
					    const struct machine *machine)
{
	struct machine **other;

	vec_for_each(other, &merge->machines)
		if (machine->host_id && machine->host_id == (*other)->trace_id)
			return *other;
	return machine;
}

/* @lacking has no wall-clock time, and does not share the clock of @other. */
static int refuse(const struct machine *lacking, const struct machine *other)
{
	const struct trace_clock *clock = &lacking->trace.clock;
	char *cause __autofree =
		streq(clock->name, other->trace.clock.name) ?
			xstrdup("they are from different machines or boots") :
			xasprintf("they have the clocks %s and %s", clock->name,
				  other->trace.clock.name);

	return fail(
		"the times of %s and %s cannot be compared: %s, and %s does not give the wall-clock time; record it as CTF or with --date, or on one machine give both the same -C",
		lacking->part->path, other->part->path, cause,
		lacking->part->path);
}

/*
 * The merged clock counts from the earliest boot, so that no time is negative. A
 * trace.dat stores that time in whole microseconds.
 */
static int use_wall_clock(struct merge *merge, const struct machine *one,
			  const struct machine *another)
{
	struct machine **machine;
	u64 epoch = ~0ull;

	vec_for_each(machine, &merge->machines) {
		const struct machine *owner = owner_of_clock(merge, *machine);
		const struct trace_clock *clock = &owner->trace.clock;

		if (!clock->epoch_ns || !clock->frequency)
			return refuse(owner, owner == one ? another : one);
		epoch = min_u64(epoch, clock->epoch_ns / NS_PER_US * NS_PER_US);
	}
	vec_for_each(machine, &merge->machines) {
		(*machine)->is_converted = true;
		(*machine)->shift =
			owner_of_clock(merge, *machine)->trace.clock.epoch_ns -
			epoch;
	}
	merge->input.trace.clock = (struct trace_clock){ "mono", NS_PER_S,
							 epoch, true };
	if (!merge->input.options.is_silent)
		note("%s and %s do not share a clock, so they are merged by the wall clock",
		     one->part->path, another->part->path);
	return 0;
}

/* Sets the clock of the merged trace, and each machine's conversion to it. */
int merge_choose_clock(struct merge *merge)
{
	const struct machine *first = owner_of_clock(merge,
						     merge->machines.items[0]);
	struct machine **machine;

	vec_for_each(machine, &merge->machines)
		if (owner_of_clock(merge, *machine) != first)
			return use_wall_clock(merge, first,
					      owner_of_clock(merge, *machine));
	merge->input.trace.clock = first->trace.clock;
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "merge/clocks.h"
#include "merge/texts.h"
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

/* Returns true if the timestamps of @clock, in @trace, count as those of @known. */
static bool is_same_boot(const struct machine *known, const struct trace *trace,
			 const struct trace_clock *clock)
{
	const struct trace *machine = &known->trace;
	u64 epoch = known->boot->trace.clock.epoch_ns;
	enum uname_match host =
		uname_compare(buf_text(&machine->texts[TEXT_UNAME]),
			      buf_text(&trace->texts[TEXT_UNAME]));

	if (!is_same_clock(&machine->clock, clock))
		return false;
	/* LTTng gives its clock the id of the boot. */
	if (*clock->uuid && streq(machine->clock.uuid, clock->uuid))
		return true;
	if (epoch && clock->epoch_ns)
		return host == UNAME_MATCHES &&
		       distance(epoch, clock->epoch_ns) <= MAX_EPOCH_ERROR;
	if (host == UNAME_MAY_MATCH &&
	    (machine->long_size != trace->long_size ||
	     machine->nr_cpus != trace->nr_cpus))
		return false;
	return host != UNAME_DIFFERS && !symbols_conflict(machine, trace);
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

/* Notes that @part, which has @clock, is from the boot of @machine. */
static void join_boot(struct merge *merge, const struct machine *machine,
		      const struct part *part, const struct trace_clock *clock)
{
	struct trace_clock *shared = &machine->boot->trace.clock;

	if (!merge->assumed && (machine->undated || !clock->epoch_ns)) {
		merge->assumed = part;
		merge->assumed_like = machine->part;
	}
	shared->epoch_ns = shared->epoch_ns ?: clock->epoch_ns;
	shared->show_date |= clock->show_date;
}

/* @boot is NULL if no earlier machine has the same boot. */
static struct machine *add_machine(struct merge *merge, const struct part *part,
				   const struct trace_clock *clock,
				   struct machine *boot)
{
	const struct trace *trace = &part->input->trace;
	struct machine *machine = xzalloc(sizeof(*machine));

	*machine = (struct machine){
		.trace = { .clock = *clock,
			   .long_size = trace->long_size,
			   .is_foreign = trace->is_foreign },
		.part = part,
		.boot = boot ?: machine,
		.trace_id = read_id(trace, DAT_OPTION_TRACEID),
		.host_id = read_id(trace, DAT_OPTION_TIME_SHIFT),
		.earliest = END_OF_TRACE
	};
	vec_push(&merge->machines, machine);
	return machine;
}

/* Returns the machine of @clock, which is a clock of @part. It may be a new one. */
struct machine *machine_find(struct merge *merge, const struct part *part,
			     const struct trace_clock *clock)
{
	const struct trace *trace = &part->input->trace;
	struct machine **known, *boot = NULL, *found = NULL;

	if (merge->instance_names && merge->machines.count)
		return merge->machines.items[0];
	vec_for_each(known, &merge->machines) {
		if ((*known)->part == part &&
		    is_same_clock(&(*known)->trace.clock, clock))
			return *known;
		if (found || (boot && boot != (*known)->boot) ||
		    (*known)->host_id !=
			    read_id(trace, DAT_OPTION_TIME_SHIFT) ||
		    !is_same_boot(*known, trace, clock))
			continue;
		join_boot(merge, *known, part, clock);
		boot = (*known)->boot;
		if (!has_separate_inputs(merge) ||
		    (*known)->part->argument == part->argument)
			found = *known;
	}
	found = found ?: add_machine(merge, part, clock, boot);
	if (!clock->epoch_ns)
		found->undated = part;
	return found;
}

/* Returns the machine whose clock @machine has: its host if it is a guest. */
static const struct machine *owner_of_clock(const struct merge *merge,
					    const struct machine *machine)
{
	struct machine **other;

	vec_for_each(other, &merge->machines)
		if (machine->host_id && machine->host_id == (*other)->trace_id)
			return (*other)->boot;
	return machine->boot;
}

/* @lacking has no wall-clock time, and does not share the clock of @other. */
static int refuse(const struct machine *lacking, const struct machine *other)
{
	const struct trace_clock *clock = &lacking->trace.clock;
	const char *path = (lacking->undated ?: lacking->part)->path;
	char *cause __autofree =
		streq(clock->name, other->trace.clock.name) ?
			xstrdup("they are from different machines or boots") :
			xasprintf("they have the clocks %s and %s", clock->name,
				  other->trace.clock.name);

	return fail(
		"the times of %s and %s cannot be compared: %s, and %s does not give the wall-clock time; record it as CTF or with --date, or on one machine give both the same -C",
		path, other->part->path, cause, path);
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

		if (!clock->epoch_ns || !clock->frequency ||
		    ((*machine)->undated && !(*machine)->host_id))
			return refuse(*machine, owner == one ? another : one);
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

static bool has_time_options(const struct merge *merge)
{
	const struct argument *argument;

	vec_for_each(argument, &merge->arguments)
		if (time_options_change_times(&argument->times))
			return true;
	return false;
}

/* The user has said how the clocks relate, so each event keeps the time that it shows. */
static int use_shown_times(struct merge *merge)
{
	struct trace_clock *merged = &merge->input.trace.clock;
	struct machine **machine;

	*merged = (struct trace_clock){ "mono", NS_PER_S };
	vec_for_each(machine, &merge->machines) {
		const struct trace_clock *clock = &(*machine)->trace.clock;

		(*machine)->is_converted = true;
		(*machine)->shift = trace_shown_time(clock, 0);
		if (!clock->frequency)
			*merged = (struct trace_clock){ "counter" };
	}
	return 0;
}

/* Sets the clock of the merged trace, and each machine's conversion to it. */
int merge_choose_clock(struct merge *merge)
{
	const struct machine *first = owner_of_clock(merge,
						     merge->machines.items[0]);
	struct machine **machine;

	if (merge->machines.count > 1 && has_time_options(merge))
		return use_shown_times(merge);
	vec_for_each(machine, &merge->machines)
		if (owner_of_clock(merge, *machine) != first)
			return use_wall_clock(merge, first,
					      owner_of_clock(merge, *machine));
	merge->input.trace.clock = first->trace.clock;
	if (merge->assumed && !merge->input.options.is_silent)
		warning("%s and %s are taken to be from one boot, which only the wall-clock time could prove; --date records it",
			merge->assumed_like->path, merge->assumed->path);
	return 0;
}

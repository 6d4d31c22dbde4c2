// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <tracefs.h>

#include "ftrace/resets.h"
#include "util/grace_period.h"
#include "util/io.h"

static bool has_triggers(const struct ftrace_config *config)
{
	return requests_have_triggers(&config->requests) ||
	       config->functions.count;
}

/*
 * Use a raw marker, because the module copies plain markers into other
 * recordings.
 */
static void write_one_event(const struct instance *instance)
{
	u32 tag = 0;

	/* Open the file first, to keep tracing on as briefly as possible. */
	tracefs_binary_init(instance->handle);
	instance_switch(instance, true);
	tracefs_binary_write(instance->handle, &tag, sizeof(tag));
	instance_switch(instance, false);
	tracefs_binary_close(instance->handle);
}

/*
 * Another CPU may have begun an event while tracing was on. If that event were
 * committed after the ring is emptied, the trace would start with it, and the
 * events up to the real start would be missing without a mark.
 */
static void wait_for_writers(const struct instance *instance)
{
	struct strings enabled = {};

	instance_read_enabled(instance, &enabled);
	if (enabled.count)
		wait_for_grace_period();
	strings_free(&enabled);
}

static void read_all_events(const struct instance *instance)
{
	int fd __autoclose = instance_open_file(instance, "trace_pipe",
						O_RDONLY | O_NONBLOCK);
	char text[4 * KIB];

	while (!instance_is_on(instance) && read(fd, text, sizeof(text)) > 0)
		continue;
}

static u64 count_read(const struct instance *instance, u32 cpu)
{
	struct ringtap_ring_counters now;

	instance_read_counters(instance, cpu, &now);
	return now.read;
}

/*
 * Writes and consumes one event, so that a read counter is above 0. Tracing is
 * off and the ring is empty, both before and after the call.
 *
 * This turns tracing on briefly, so it is skipped where that has side effects:
 * flight recorders watch the top instance's tracing_on, and a trigger may have
 * a count. It is also skipped with a tracer, which clears the ring when it
 * starts.
 */
void resets_prepare(struct resets *resets, const struct ftrace *ftrace)
{
	const struct instance *instance = &ftrace->instance;
	struct cpus online = {};
	u32 cpu;

	if (!*instance->name || ftrace->config->tracer ||
	    has_triggers(ftrace->config))
		return;
	write_one_event(instance);
	wait_for_writers(instance);
	read_all_events(instance);

	cpus_read(&online, "online");
	for_each_cpu(cpu, &online)
		if (!resets->read)
			*resets = (struct resets){ instance, cpu,
						   count_read(instance, cpu) };
	resets->nr_own = instance_count_all_written(instance);
}

/* Returns whether the ring was cleared since the last call. */
bool resets_check(struct resets *resets)
{
	u64 before = resets->read;

	if (resets->instance)
		resets->read = count_read(resets->instance, resets->cpu);
	if (resets->read < before)
		resets->nr_own = 0;
	return resets->read < before;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <strings.h>

#include "ftrace/mount.h"
#include "ftrace/probe_list.h"
#include "ftrace/reset.h"
#include "ftrace/tracefs.h"
#include "util/cpus.h"
#include "util/log.h"

/*
 * In the order in which they are written. Not every kernel or instance has all these
 * files. tracefs_instance_reset() is not used, because libtracefs 1.6 lacks it.
 */
static const struct boot_value {
	const char *file;
	const char *text;
} boot_values[] = {
	/* This would trace a stack for every function once the filter is empty. */
	{ "options/func_stack_trace", "0" },
	{ "current_tracer", "nop" },
	{ "set_event", "" },
	{ "set_event_pid", "" },
	{ "set_event_notrace_pid", "" },
	{ "set_ftrace_pid", "" },
	{ "set_ftrace_notrace_pid", "" },
	{ "set_ftrace_filter", "" },
	{ "set_ftrace_notrace", "" },
	{ "set_graph_function", "" },
	{ "set_graph_notrace", "" },
	{ CLOCK_FILE, "local" },
	{ "tracing_max_latency", "0" },
	{ "error_log", "" },
	{ "trace", "" },
	{ "tracing_on", "1" },
};

/* A kind is a bit, numbered by its place here. */
static const struct dynamic_kind {
	const char *name;
	char type;
	bool is_in_program;
} dynamic_kinds[] = {
	{ "kprobe", 'p' },	 { "kretprobe", 'r' },
	{ "uprobe", 'p', true }, { "uretprobe", 'r', true },
	{ "eprobe", 'e' },	 { "synth", 's' },
};

/* Lists the triggers or function commands in @file. Each has a colon. */
static void list_commands(const struct instance *instance, const char *file,
			  struct strings *commands)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	char **line;

	instance_get(instance, file, &text);
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines)
		if (strchr(*line, ':'))
			strings_add(commands, *line);
	strings_free(&lines);
}

/*
 * Returns how many are left. Truncating the file removes only histograms, and the
 * kernel does not say if it refuses.
 */
static size_t remove_commands(const struct instance *instance, const char *file)
{
	struct strings commands = {};
	char **command;
	size_t nr_left;

	list_commands(instance, file, &commands);
	if (!commands.count)
		return 0;
	instance_try_set(instance, file, "");
	vec_for_each(command, &commands) {
		char *removal __autofree = xasprintf("!%s", *command);

		instance_append(instance, file, removal, NULL);
	}
	strings_free(&commands);

	list_commands(instance, file, &commands);
	nr_left = commands.count;
	strings_free(&commands);
	return nr_left;
}

/* Returns how many triggers are left. */
static size_t reset_events(const struct instance *instance,
			   const struct strings *catalog)
{
	size_t nr_left = 0;
	char **entry;

	vec_for_each(entry, catalog) {
		char *trigger __autofree = event_file_of_entry(*entry,
							       "trigger");
		char *filter __autofree = event_file_of_entry(*entry, "filter");

		nr_left += remove_commands(instance, trigger);
		if (!instance_setting_is(instance, filter, "0"))
			instance_try_set(instance, filter, "0");
	}
	return nr_left;
}

/* A histogram cannot be removed before those that use its variables, so this repeats. */
static int reset_all_events(const struct instance *instance)
{
	size_t nr_left = SIZE_MAX, before;
	struct strings catalog = {};

	if (tracefs_list_events(&catalog))
		return -1;
	strings_add(&catalog, MARKER_EVENT);
	do {
		before = nr_left;
		nr_left = reset_events(instance, &catalog);
	} while (nr_left && nr_left < before);
	strings_free(&catalog);
	return nr_left ?
		       fail("the kernel does not let go of %zu triggers in %s; `ringtap stat` shows them",
			    nr_left, instance->path) :
		       0;
}

static int trace_all_cpus(const struct instance *instance)
{
	struct buf mask __autobuf = {};
	struct cpus possible;

	if (cpus_read(&possible, "possible"))
		return -1;
	cpus_print_mask(&possible, &mask);
	return instance_set(instance, "tracing_cpumask", mask.data);
}

/* Does as much as it can. The options and the size of the buffer stay as they are. */
int reset_instance(const struct instance *instance)
{
	const struct boot_value *value;
	int err;

	if (instance_check_writable(instance))
		return -1;
	err = reset_all_events(instance);
	remove_commands(instance, "set_ftrace_filter");
	for (value = boot_values; value < boot_values + ARRAY_SIZE(boot_values);
	     value++)
		if (instance_has(instance, value->file))
			err |= instance_set(instance, value->file, value->text);
	return err | trace_all_cpus(instance);
}

/* Adds the kind of dynamic event that the argument of -k names. */
int dynamic_kinds_parse(const char *name, u32 *kinds)
{
	u32 found = strcasecmp(name, "all") ? 0 : ~0u;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(dynamic_kinds); i++)
		if (!strcasecmp(name, dynamic_kinds[i].name))
			found = 1u << i;
	*kinds |= found;
	return found ? 0 :
		       fail("-k takes kprobe, kretprobe, uprobe, uretprobe, eprobe, synth or all, not '%s'",
			    name);
}

/* Returns 0 for a kind that trace-cmd leaves alone too, such as an fprobe. */
static u32 kind_of(const struct listed_probe *probe)
{
	bool is_in_program = strchr("pr", probe->type) &&
			     strcspn(probe_find_place(probe->form), "/") <
				     strcspn(probe_find_place(probe->form),
					     PROBE_SPACES);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(dynamic_kinds); i++)
		if (dynamic_kinds[i].type == probe->type &&
		    dynamic_kinds[i].is_in_program == is_in_program)
			return 1u << i;
	return 0;
}

/*
 * Returns how many it has removed. The kernel keeps those that are in use. An event
 * probe may sit on an earlier event, so the newest goes first.
 */
unsigned int remove_dynamic_events(u32 kept_kinds)
{
	struct probe_list probes __autolist = {};
	unsigned int count = 0;
	size_t i;

	probe_list_read(&probes, "dynamic_events");
	for (i = probes.count; i--;) {
		char *removal __autofree = xasprintf("-:%s",
						     probes.items[i].name);
		char *path __autofree = tracefs_path("events/%s",
						     probes.items[i].name);

		if (kind_of(&probes.items[i]) & ~kept_kinds &&
		    !mark_is_foreign(path))
			count += !instance_append(top_instance(),
						  "dynamic_events", removal,
						  NULL);
	}
	return count;
}

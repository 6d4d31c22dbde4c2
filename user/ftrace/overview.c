// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "ftrace/overview.h"
#include "util/cpus.h"

/* The events of ftrace itself, such as "function", have no switch. */
#define FTRACE_SYSTEM "ftrace"
#define STACK_TRACER_SWITCH "/proc/sys/kernel/stack_tracer_enabled"

/* Adds @title and @lines, unless @lines is empty. Empties @lines. */
static void add_section(struct buf *out, const char *title, struct buf *lines)
{
	if (lines->size)
		buf_printf(out, "%s\n%s", title, lines->data);
	buf_free(lines);
}

/* Adds @label and the content of @file, unless that is empty or @usual. */
static void print_setting(struct buf *out, const struct instance *instance,
			  const char *file, const char *usual,
			  const char *label)
{
	char *text __autofree = instance_read_trimmed(instance, file);

	if (*text && !streq(text, usual))
		buf_printf(out, "\n%s%s\n", label, text);
}

/* Lists the lines of @file that are not comments. With @initials, only those that begin so. */
static void print_lines(struct buf *out, const struct instance *instance,
			const char *file, const char *initials,
			const char *title)
{
	char *text __autofree = instance_read_trimmed(instance, file);
	struct strings lines = {};
	struct buf shown = {};
	char **line;

	strings_split(&lines, text, "\n");
	vec_for_each(line, &lines)
		if (**line != '#' && (!initials || strchr(initials, **line)))
			buf_printf(&shown, "   %s\n", *line);
	add_section(out, title, &shown);
	strings_free(&lines);
}

static void print_functions(struct buf *out, const struct instance *instance,
			    const char *file, const struct strings *patterns,
			    const char *title)
{
	struct buf lines = {};
	char **pattern;

	vec_for_each(pattern, patterns)
		buf_printf(&lines, "   %s\n", *pattern);
	add_section(out, title, &lines);
	print_lines(out, instance, file, NULL, title);
}

/* Lists one system's events, which begin at @first. Returns the event after them. */
static const struct event_state *list_system(const struct event_state *first,
					     const struct event_state *end,
					     struct buf *systems,
					     struct buf *events)
{
	struct buf names __autobuf = {};
	const struct event_state *state;
	bool is_whole = true;

	for (state = first; state < end && streq(state->system, first->system);
	     state++) {
		is_whole &= state->is_hooked;
		if (state->is_enabled)
			buf_printf(&names, "        %s\n", state->name);
	}
	if (is_whole)
		buf_printf(systems, "   %s\n", first->system);
	else if (names.size)
		buf_printf(events, "    %s\n%s", first->system, names.data);
	return state;
}

static void print_enabled(struct buf *out, const struct event_states *states)
{
	const struct event_state *state, *end = states->items + states->count;
	struct buf systems = {}, events = {};
	bool has_any = false, has_all = true;

	vec_for_each(state, states) {
		has_any |= state->is_hooked;
		has_all &= state->is_hooked ||
			   streq(state->system, FTRACE_SYSTEM);
	}
	buf_puts(out, "\nEvents:\n");
	if (!has_any || has_all) {
		buf_puts(out, has_any ? " All enabled\n" : " All disabled\n");
		return;
	}
	for (state = states->items; state < end;)
		state = list_system(state, end, &systems, &events);
	if (!systems.size && !events.size)
		buf_puts(out, "  (none enabled)\n");
	add_section(out, " Individual systems:", &systems);
	add_section(out, " Individual events:", &events);
}

static void add_event_text(struct buf *lines, const struct event_state *state,
			   const char *text)
{
	if (text)
		buf_printf(lines, "  %s:%s \"%s\"\n", state->system,
			   state->name, text);
}

static void print_filters_and_triggers(struct buf *out,
				       const struct event_states *states)
{
	struct buf filters = {}, triggers = {};
	const struct event_state *state;

	vec_for_each(state, states) {
		add_event_text(&filters, state, state->filter);
		add_event_text(&triggers, state, state->triggers);
	}
	add_section(out, "\nFilters:", &filters);
	add_section(out, "\nTriggers:", &triggers);
}

static void print_cpu_sizes(struct buf *out, const struct instance *instance)
{
	u32 cpu;

	buf_puts(out, "\n");
	for (cpu = 0;; cpu++) {
		char *file __autofree =
			xasprintf("per_cpu/cpu%u/buffer_size_kb", cpu);
		char *size __autofree = instance_read_trimmed(instance, file);

		if (!*size)
			return;
		buf_printf(out, "CPU %u buffer size (kb): %s\n", cpu, size);
	}
}

static void print_sizes(struct buf *out, const struct instance *instance)
{
	char *size __autofree = instance_read_trimmed(instance,
						      "buffer_size_kb");
	char *usual_page __autofree = xasprintf("%llu", getpagesize() / KIB);

	/* The file names a future size until the buffer is first used. */
	if (strstr(size, "expanded"))
		return;
	if (streq(size, "X"))
		print_cpu_sizes(out, instance);
	else
		buf_printf(out,
			   "\nBuffer size in kilobytes (per cpu):\n   %s\n",
			   size);
	print_setting(out, instance, "buffer_total_size_kb", "",
		      "Buffer total size in kilobytes:\n   ");
	print_setting(out, instance, PAGE_SIZE_FILE, usual_page,
		      "Sub-buffer size in kilobytes:\n   ");
}

static void print_clock_and_cpus(struct buf *out,
				 const struct instance *instance)
{
	char *mask __autofree = instance_read_trimmed(instance,
						      "tracing_cpumask");
	struct buf clock __autobuf = {};
	struct cpus cpus = {};

	if (!instance_get(instance, CLOCK_FILE, &clock) &&
	    !streq(clock.data, "local"))
		buf_printf(out, "\nClock: %s\n", clock.data);
	cpus_parse_mask(&cpus, mask);
	if (cpus_count(&cpus) < (u32)get_nprocs_conf())
		buf_printf(out, "\nCPU mask: %s\n", mask);
}

static void print_dynamic_events(struct buf *out, const struct instance *top)
{
	print_lines(out, top, "kprobe_events", NULL, "\nKprobe events:");
	print_lines(out, top, "uprobe_events", NULL, "\nUprobe events:");
	print_lines(out, top, "synthetic_events", NULL, "\nSynthetic events:");
	/* These kinds have no file of their own, and trace-cmd leaves them out. */
	print_lines(out, top, "dynamic_events", "e", "\nEprobe events:");
	print_lines(out, top, "dynamic_events", "ft", "\nFprobe events:");
}

static void print_pids(struct buf *out, const struct instance *instance)
{
	print_setting(out, instance, "set_event_pid", "",
		      "Filtered event PIDs:\n");
	print_setting(out, instance, "set_event_notrace_pid", "",
		      "Filtered notrace event PIDs:\n");
	print_setting(out, instance, "set_ftrace_pid", "no pid",
		      "Filtered function tracer PIDs:\n");
	print_setting(out, instance, "set_ftrace_notrace_pid", "no pid",
		      "Filtered function tracer notrace PIDs:\n");
}

static int print_options(struct buf *out, const struct instance *instance)
{
	struct strings names = {};
	int err = instance_list(instance, "options", DT_REG, &names);
	char **name;

	buf_puts(out, "\nOptions:\n");
	vec_for_each(name, &names) {
		char *file __autofree = xasprintf("options/%s", *name);

		buf_printf(out, "   %s%s\n",
			   instance_setting_is(instance, file, "0") ? "no" : "",
			   *name);
	}
	strings_free(&names);
	return err;
}

static int print_other_instances(struct buf *out, const struct instance *shown)
{
	struct strings names = {};
	int err = instance_list(top_instance(), "instances", DT_DIR, &names);
	struct buf lines = {};
	char **name;

	vec_for_each(name, &names)
		if (!streq(*name, shown->name))
			buf_printf(&lines, " %s\n", *name);
	add_section(out, "\nInstances:", &lines);
	strings_free(&names);
	return err;
}

int instance_overview_print(const struct instance_overview *overview,
			    bool with_options, struct buf *out)
{
	const struct instance *instance = &overview->instance;
	/* Only the top instance has the files for the whole kernel. */
	const struct instance *whole = overview->is_top ? top_instance() :
							  instance;

	if (!streq(overview->tracer, "nop"))
		buf_printf(out, "\nTracer: %s\n", overview->tracer);
	print_enabled(out, &overview->events);
	print_filters_and_triggers(out, &overview->events);
	print_functions(out, instance, "set_ftrace_filter",
			&overview->functions, "\nFunction Filter:");
	print_functions(out, instance, "set_ftrace_notrace",
			&overview->hidden_functions, "\nFunction No Trace:");
	print_lines(out, whole, "set_graph_function", NULL,
		    "\nFunction Graph Filter:");
	print_lines(out, whole, "set_graph_notrace", NULL,
		    "\nFunction Graph No Trace:");
	print_sizes(out, instance);
	print_clock_and_cpus(out, instance);
	print_setting(out, instance, "tracing_max_latency", "0",
		      "Max Latency: ");
	print_dynamic_events(out, whole);
	print_pids(out, instance);
	if (with_options && print_options(out, instance))
		return -1;
	buf_printf(out, "\nTracing is %s\n\n",
		   overview->is_on ? "enabled" : "disabled");
	print_setting(out, instance, "error_log", "", "Error log:\n");
	if (!streq(whole->name, instance->name))
		print_setting(out, whole, "error_log", "", "Error log:\n");
	return overview->is_top ? print_other_instances(out, instance) : 0;
}

/* Closes the instance too. */
void instance_overview_free(struct instance_overview *overview)
{
	free(overview->tracer);
	event_states_free(&overview->events);
	strings_free(&overview->functions);
	strings_free(&overview->hidden_functions);
	instance_close(&overview->instance);
}

void print_stack_tracer_state(struct buf *out)
{
	if (setting_is(STACK_TRACER_SWITCH, "1"))
		buf_puts(out, "Stack tracing is enabled\n\n");
}

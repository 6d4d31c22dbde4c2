// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/file.h>
#include <tracefs.h>

#include "ftrace/functions.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "util/io.h"
#include "util/log.h"

static const struct known_tracer {
	const char *name;
	const char *kernel_option;
	bool is_latency;
} known_tracers[] = {
	{ "function", "FUNCTION_TRACER", false },
	{ "function_graph", "FUNCTION_GRAPH_TRACER", false },
	{ "wakeup", "SCHED_TRACER", true },
	{ "wakeup_rt", "SCHED_TRACER", true },
	{ "wakeup_dl", "SCHED_TRACER", true },
	{ "irqsoff", "IRQSOFF_TRACER", true },
	{ "preemptoff", "PREEMPT_TRACER", true },
	{ "preemptirqsoff", "IRQSOFF_TRACER and CONFIG_PREEMPT_TRACER", true },
	{ "osnoise", "OSNOISE_TRACER", false },
	{ "timerlat", "TIMERLAT_TRACER", false },
	{ "hwlat", "HWLAT_TRACER", false },
};

static const struct known_tracer *find_tracer(const char *name)
{
	size_t i;

	for (i = 0; name && i < ARRAY_SIZE(known_tracers); i++)
		if (streq(known_tracers[i].name, name))
			return &known_tracers[i];
	return NULL;
}

/* A latency tracer keeps only its worst case, and reports it as text. */
bool tracer_is_latency(const char *tracer)
{
	return find_tracer(tracer) && find_tracer(tracer)->is_latency;
}

/* Every kernel has nop, but libtracefs leaves it out of its list. */
static bool is_offered(const char *folder, const char *tracer)
{
	return streq(tracer, "nop") || tracefs_tracer_available(folder, tracer);
}

bool tracer_is_available(const char *tracer)
{
	return is_offered(NULL, tracer);
}

/*
 * Like tracer_is_available(), but logs why @tracer is missing and returns -1.
 */
int tracer_check(const char *tracer)
{
	const struct known_tracer *known = find_tracer(tracer);
	struct buf offered __autobuf = {};

	if (tracer_is_available(tracer))
		return 0;
	if (tracefs_read("available_tracers", &offered))
		return -1;
	buf_resize(&offered, strcspn(offered.data, "\n"));
	if (known)
		return fail(
			"this kernel was built without the %s tracer (CONFIG_%s); it has %s",
			tracer, known->kernel_option, offered.data);
	return fail("there is no tracer '%s'; this kernel has %s", tracer,
		    offered.data);
}

bool tracer_works_in(const struct instance *instance, const char *tracer)
{
	return is_offered(instance->path, tracer);
}

static bool are_globs(const struct strings *patterns)
{
	char **pattern;

	vec_for_each(pattern, patterns)
		if (!function_pattern_is_glob(*pattern))
			return false;
	return true;
}

/*
 * Returns the reason why ftrace's own tracer is needed, or NULL if the direct
 * lane can trace the functions.
 */
const char *tracer_why_ring(const struct ftrace_config *config)
{
	if (!config->tracer || (!streq(config->tracer, "function") &&
				!streq(config->tracer, "function_graph")))
		return "the module has no probe";
	if (config->function_stacks)
		return "only ftrace can add stack traces to functions";
	if (config->graph_functions.count || config->max_graph_depth)
		return "-g and --max-graph-depth are for ftrace's own tracer";
	if (streq(config->tracer, "function_graph") &&
	    !instance_setting_is(top_instance(), "tracing_thresh", "0"))
		return "tracing_thresh is set, which is for ftrace's own tracer";
	if (config->instance)
		return "-B names an instance";
	if (config->options.count || config->no_function_trace)
		return "-O, -d and -D are for ftrace's own tracer";
	if (!are_globs(&config->functions) ||
	    !are_globs(&config->hidden_functions))
		return "a pattern of -l or -n is more than a glob";
	return NULL;
}

static int set_filters(const struct instance *instance,
		       const struct ftrace_config *config)
{
	char *filter __autofree = instance_path(instance, "set_ftrace_filter");
	char *notrace __autofree = instance_path(instance,
						 "set_ftrace_notrace");
	struct undo_log *log = instance->is_new ? NULL : instance->log;
	/*
	 * If the tracer forced the use of the top instance, clear the filters
	 * that its last user left there.
	 */
	bool is_borrowed = !instance->is_new && !config->instance;

	if (is_borrowed &&
	    (instance_set(instance, "set_ftrace_notrace_pid", "") ||
	     (!config->pids.count &&
	      (instance_set(instance, "set_ftrace_pid", "") ||
	       instance_set(instance, "set_event_pid", "")))))
		return -1;
	return functions_set(log, filter, &config->functions, is_borrowed) ?:
		       functions_set(log, notrace, &config->hidden_functions,
				     is_borrowed);
}

static int find_graph_user(const char *name, void *found)
{
	char *path __autofree =
		name ? tracefs_path("instances/%s/current_tracer", name) :
		       tracefs_path("current_tracer");

	if (setting_is(path, "function_graph"))
		*(bool *)found = true;
	return 0;
}

/*
 * Sets -g and --max-graph-depth. The kernel has only one set_graph_function and
 * one max_graph_depth, which apply to the function_graph tracers of all
 * instances.
 */
static int set_graph_limits(const struct instance *instance,
			    const struct ftrace_config *config, int *lock_fd)
{
	char *roots __autofree = tracefs_path("set_graph_function");
	char *depth __autofree = tracefs_path("max_graph_depth");
	bool has_limits = config->graph_functions.count ||
			  config->max_graph_depth;
	bool has_other_user = false;
	int err;

	find_graph_user(NULL, &has_other_user);
	tracefs_instances_walk(find_graph_user, &has_other_user);
	*lock_fd = instance_open_file(top_instance(), "max_graph_depth",
				      O_RDONLY);
	if (*lock_fd < 0)
		return fail_with(*lock_fd, "cannot open %s", depth);
	if (flock(*lock_fd, (has_limits ? LOCK_EX : LOCK_SH) | LOCK_NB) ||
	    (has_limits && has_other_user))
		return fail(
			"another function_graph tracer is running, and the kernel would apply -g and --max-graph-depth to both");

	if (has_other_user)
		return 0;
	err = setting_change(instance->log, depth,
			     config->max_graph_depth ?: "0");
	if (err)
		return fail_with(err, "cannot write to %s", depth);
	return functions_set(instance->log, roots, &config->graph_functions,
			     true);
}

/* tracefs_tracer_set() would bypass the undo log. */
static int set_tracer(const struct instance *instance, const char *tracer)
{
	char *path __autofree = instance_path(instance, "current_tracer");
	/*
	 * Log this even in a new instance: the tracer must stop before its
	 * filters and limits are undone.
	 */
	int err = setting_change(instance->log, path, tracer);

	if (err == -EBUSY)
		return fail(
			"cannot start the %s tracer: something is reading %s",
			tracer, instance->path);
	return err ? fail_with(err, "cannot start the %s tracer", tracer) : 0;
}

/*
 * Before Linux 6.19, func_stack_trace is one flag for all instances, and a
 * function tracer reads it when it starts. If the flag stayed on, the next
 * unfiltered function tracer would make the machine extremely slow. So set the
 * flag through the top instance, and restore it as soon as the tracer has
 * started. That works only if the top instance has no function tracer, which
 * the change would restart.
 *
 * If the instance's flag does not follow the top instance's, set it directly.
 */
static int start_function_tracer(const struct instance *instance, bool stacks)
{
	char *top_tracer __autofree = tracefs_path("current_tracer");
	char *top_flag __autofree = tracefs_path("options/func_stack_trace");
	char *own_flag __autofree = instance_path(instance,
						  "options/func_stack_trace");
	const char *wanted = stacks ? "1" : "0";
	struct buf value __autobuf = {};
	struct undo_log temporary = {};
	bool via_top = *instance->name && !setting_read(top_tracer, &value) &&
		       !streq(value.data, "function");
	int err = 0;

	if (via_top && setting_is(own_flag, "1") != stacks)
		err = setting_change(&temporary, top_flag, wanted);
	if (!err && setting_is(own_flag, "1") != stacks)
		err = setting_change(instance->log, own_flag, wanted);
	err = err ? fail_with(err, "cannot set func_stack_trace") :
		    set_tracer(instance, "function");
	undo_all(&temporary);
	return err;
}

/*
 * Sets the tracer's filters and limits. This may store a lock in
 * @graph_lock_fd, which the caller must keep open until the settings are
 * undone.
 */
int tracer_prepare(const struct instance *instance,
		   const struct ftrace_config *config, int *graph_lock_fd)
{
	if (set_filters(instance, config))
		return -1;
	return config->tracer && streq(config->tracer, "function_graph") ?
		       set_graph_limits(instance, config, graph_lock_fd) :
		       0;
}

/*
 * Returns the name of the clock for @instance, or NULL after a message. The
 * caller frees it.
 *
 * A latency tracer takes its start time from the top instance's clock, but its
 * report omits all events that are earlier by the clock of its own instance. So
 * the two clocks must be the same.
 */
char *tracer_choose_clock(const struct instance *instance,
			  const struct ftrace_config *config)
{
	const struct instance *top = top_instance();
	struct buf clock __autobuf = {};
	int err;

	if (!*instance->name || !tracer_is_latency(config->tracer))
		return xstrdup(config->clock ?: "mono");
	err = instance_get(top, CLOCK_FILE, &clock);
	if (err) {
		log_error(err, "cannot read %s/" CLOCK_FILE, top->path);
		return NULL;
	}
	if (config->clock && !streq(config->clock, clock.data)) {
		log_error(
			0,
			"the %s tracer measures by the top instance's clock, which is %s; for -C %s, add -B top",
			config->tracer, clock.data, config->clock);
		return NULL;
	}
	return xstrdup(clock.data);
}

/*
 * A newly set latency tracer measures even while tracing is off, and a worst
 * case from that time would have an empty report. The tracer pauses only when
 * tracing changes from on to off. So toggle tracing, and then reset the
 * maximum.
 */
static int pause_latency_tracer(const struct instance *instance)
{
	if (instance_switch(instance, true) || instance_switch(instance, false))
		return -1;
	return instance_has(instance, "tracing_max_latency") ?
		       instance_set(instance, "tracing_max_latency", "0") :
		       0;
}

/* Sets the tracer of @config, and leaves tracing_on as it is. */
int tracer_set(const struct instance *instance,
	       const struct ftrace_config *config)
{
	if (streq(config->tracer, "function"))
		return start_function_tracer(instance, config->function_stacks);
	return set_tracer(instance, config->tracer);
}

/* Sets a recording's tracer, if it has one. Tracing must be off. */
int tracer_start(const struct instance *instance,
		 const struct ftrace_config *config)
{
	if (!config->tracer)
		return 0;
	if (tracer_set(instance, config))
		return -1;
	return tracer_is_latency(config->tracer) ?
		       pause_latency_tracer(instance) :
		       0;
}

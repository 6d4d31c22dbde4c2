// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>

#include "ftrace/events.h"
#include "ftrace/functions.h"
#include "ftrace/instance_settings.h"
#include "ftrace/journal.h"
#include "ftrace/lasting.h"
#include "ftrace/mount.h"
#include "ftrace/shared_instances.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "util/io.h"
#include "util/log.h"
#include "util/run_dir.h"

#define FUNCTION_STACKS_FILE "options/func_stack_trace"

/* Call lasting_close() even after a failure. */
int lasting_open(struct lasting *lasting)
{
	*lasting = (struct lasting){
		.log.journal = &lasting->journal,
		.probes.log = { .journal = &lasting->journal, .is_last = true },
	};
	if (journals_replay(false))
		note("cleared what a killed ringtap had left in tracefs");
	journal_open(&lasting->journal);
	return lasting->journal.path ?
		       0 :
		       fail("cannot write a journal in %s, without which `ringtap reset` could not undo the settings",
			    run_dir());
}

static int switch_event(const struct instance *instance,
			const struct selected_event *event)
{
	int err;

	if (event->enabled == event_is_enabled(instance, event))
		return 0;
	err = event_switch(instance, event, event->enabled);
	return err ? fail_with(err, "cannot %s %s:%s",
			       event->enabled ? "enable" : "disable",
			       event->system, event->name) :
		     0;
}

static int select_named(const struct ftrace_config *config,
			struct selection *selection)
{
	struct selected_event event;
	struct strings catalog = {};
	int err = tracefs_list_events(&catalog);
	char **entry;

	if (!err && !config->ignore_missing)
		err = check_requests(&config->requests, &catalog);
	vec_for_each(entry, &catalog) {
		select_event(config, *entry, &event);
		if (event.is_named)
			vec_push(selection, event);
		else
			selected_event_free(&event);
	}
	strings_free(&catalog);
	return err;
}

static int set_events(const struct instance *instance,
		      const struct ftrace_config *config)
{
	const struct selected_event *event;
	struct selection selection = {};
	int err;

	if (!config->requests.count)
		return 0;
	err = select_named(config, &selection) ?:
		      events_set_filters(instance, &config->requests,
					 &selection);
	vec_for_each(event, &selection)
		err = err ?: switch_event(instance, event);
	err = err   ?:
		      events_set_triggers(instance, &config->requests,
					  &selection, false);
	selection_free(&selection);
	return err;
}

static int set_functions(const struct instance *instance, const char *file,
			 const struct strings *patterns)
{
	char *path __autofree = instance_path(instance, file);

	return functions_set(instance->is_new ? NULL : instance->log, path,
			     patterns, false);
}

/* The kernel has one set of these limits, for the tracers of all instances. */
static int set_graph_limits(struct undo_log *log,
			    const struct ftrace_config *config)
{
	char *roots __autofree = tracefs_path("set_graph_function");
	char *depth __autofree = tracefs_path("max_graph_depth");
	int lock_fd __autoclose = -1;
	int err = 0;

	if (!config->graph_functions.count && !config->max_graph_depth)
		return 0;
	lock_fd = open(depth, O_RDONLY | O_CLOEXEC);
	if (lock_fd >= 0 && flock(lock_fd, LOCK_EX | LOCK_NB))
		return fail(
			"a recording runs function_graph, and the kernel would apply -g and --max-graph-depth to it too");
	if (config->max_graph_depth)
		err = setting_change(log, depth, config->max_graph_depth);
	if (err)
		return fail_with(err, "cannot write to %s", depth);
	return functions_set(log, roots, &config->graph_functions, false);
}

static bool has_tracer(const struct instance *instance,
		       const struct ftrace_config *config, const char *tracer)
{
	return config->tracer ?
		       streq(config->tracer, tracer) :
		       instance_setting_is(instance, "current_tracer", tracer);
}

static int check_tracer(const struct instance *instance,
			const struct ftrace_config *config)
{
	if (config->tracer && tracer_check(config->tracer))
		return -1;
	if (config->tracer && !tracer_works_in(instance, config->tracer))
		return fail(
			"on this kernel the %s tracer runs only in the top instance; put -p before the first -B",
			config->tracer);
	if (config->function_stacks &&
	    (!has_tracer(instance, config, "function") ||
	     (!function_patterns_choose(&config->functions) &&
	      instance_setting_is(instance, "set_ftrace_filter", ""))))
		return fail(
			"--func-stack needs -p function and -l: a stack for every function could hang the machine");
	return 0;
}

static int set_tracer(const struct instance *instance,
		      const struct ftrace_config *config)
{
	/* Here, as in trace-cmd, -n also hides what a function calls. */
	bool hides_calls = !*instance->name && config->tracer &&
			   streq(config->tracer, "function_graph");

	if (set_functions(instance, "set_ftrace_filter", &config->functions) ||
	    set_functions(instance,
			  hides_calls ? "set_graph_notrace" :
					"set_ftrace_notrace",
			  &config->hidden_functions) ||
	    set_graph_limits(instance->log, config))
		return -1;
	if (config->no_function_trace &&
	    instance_set(instance, "options/function-trace", "0"))
		return -1;
	if (config->tracer)
		return tracer_set(instance, config);
	return config->function_stacks ?
		       instance_set(instance, FUNCTION_STACKS_FILE, "1") :
		       0;
}

static int set_tasks(const struct instance *instance,
		     const struct ftrace_config *config)
{
	bool has_functions = instance_has(instance, "set_ftrace_pid");

	if (!config->pids.count)
		return 0;
	if (config->follow_children &&
	    (instance_set(instance, "options/event-fork", "1") ||
	     (has_functions &&
	      instance_set(instance, "options/function-fork", "1"))))
		return -1;
	if (instance_set_pids(instance, "set_event_pid", &config->pids))
		return -1;
	return has_functions ? instance_set_pids(instance, "set_ftrace_pid",
						 &config->pids) :
			       0;
}

/* ftrace empties the buffer at each write of the clock, even of the same one. */
static int set_buffer(const struct instance *instance,
		      struct ftrace_config *config)
{
	if (config->clock &&
	    !instance_setting_is(instance, CLOCK_FILE, config->clock) &&
	    instance_set(instance, CLOCK_FILE, config->clock))
		return -1;
	if (config->has_cpus && instance_set_cpus(instance, &config->cpus))
		return -1;
	if (!config->buffer_size)
		return 0;
	instance_expand_buffers(instance);
	instance_remember_sizes(instance);
	return instance_set_size(instance, config->buffer_size);
}

/*
 * Creates the instance of @config if necessary. What limits the tracing is set
 * first, because tracing may be on.
 */
int lasting_configure(struct lasting *lasting, struct ftrace_config *config)
{
	const char *name = config->instance ?: TOP_NAME;
	struct lasting_instance *own;
	struct instance *instance;

	vec_push(&lasting->instances,
		 (struct lasting_instance){
			 .hooks = { .log = { .journal = &lasting->journal,
					     .is_last = true },
				    .claim_fd = -1 } });
	own = &lasting->instances.items[lasting->instances.count - 1];
	instance = &own->instance;

	if (instance_open_named(instance, &lasting->log,
				streq(name, TOP_NAME) ? "" : name) ||
	    instance_check_writable(instance) ||
	    check_tracer(instance, config) ||
	    probes_define(&lasting->probes, &config->requests) ||
	    hooks_set(&own->hooks, instance, config) ||
	    set_tasks(instance, config) || set_buffer(instance, config))
		return -1;
	if (config->event_stacks &&
	    instance_set(instance, "options/stacktrace", "1"))
		return -1;
	if (config->cmdlines_size &&
	    set_cmdlines_size(&lasting->log, config->cmdlines_size))
		return -1;
	/* A tracer's options may exist only while it is set. */
	if (set_events(instance, config) || set_tracer(instance, config) ||
	    instance_check_options(instance, config))
		return -1;
	return instance_set_options(instance, config);
}

/* Turns tracing off in an instance that exists. @name is as -B takes it. */
int lasting_stop(const char *name)
{
	struct instance instance;
	struct lasting lasting;
	bool has_changed = false;
	int err = lasting_open(&lasting) ?:
					   shared_instance_take(&instance, name);

	if (!err) {
		instance.log = &lasting.log;
		has_changed = instance_is_on(&instance);
		err = has_changed ? instance_set(&instance, "tracing_on", "0") :
				    0;
		if (!err)
			undo_forget(&lasting.log);
		instance_close(&instance);
	}
	lasting_close(&lasting, has_changed && !err);
	return err;
}

/* Returns true if `set` or -k has left events or a tracer in the top instance. */
bool lasting_uses_top(void)
{
	char *events __autofree = tracefs_path("events/");
	char *tracer __autofree = tracefs_path("current_tracer");

	return (kept_journals_have(events) || kept_journals_have(tracer)) &&
	       top_why_active();
}

/* Unless @keep is set, this undoes all the changes. */
void lasting_close(struct lasting *lasting, bool keep)
{
	struct lasting_instance *own;

	vec_for_each(own, &lasting->instances)
		if (keep)
			instance_keep(&own->instance);
	undo_all(&lasting->log);
	probes_close(&lasting->probes, keep);
	vec_for_each(own, &lasting->instances) {
		hooks_close(&own->hooks, keep);
		instance_close(&own->instance);
	}
	free(lasting->instances.items);
	journal_close(&lasting->journal, keep);
}

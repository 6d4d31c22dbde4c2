// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/profile_options.h"
#include "schema/pattern.h"
#include "util/log.h"

const struct cli_option report_profile_option_table[] = {
	{ .help = "Profile" },
	{ OPT_PROFILE, "profile", NULL,
	  "show where each task spent its time, instead of the events" },
	{},
};

const struct cli_option record_profile_option_table[] = {
	{ .help = "Profile" },
	{ OPT_PROFILE, "profile", NULL,
	  "record the events and calls that a profile needs" },
	{ 'S', NULL, NULL, "add no event and no tracer for the profile" },
	{ OPT_STDERR, "stderr", NULL, "leave standard output to COMMAND" },
	{},
};

const struct cli_option profile_option_table[] = {
	{ 'H', NULL, "HOOK",
	  "also time a pair of events, as START,FIELD/END,FIELD" },
	{ 'G', NULL, NULL, "count interrupts for each CPU, not for each task" },
	{ OPT_BY_COMM, "by-comm", NULL, "add up the tasks that have one name" },
	{},
};

/* The events that trace-cmd records for a profile. */
static const struct profile_event {
	const char *name;
	bool has_stack;
} standard_events[] = {
	{ "sched:sched_switch", true }, { "sched:sched_wakeup", true },
	{ "sched:sched_process_exec" }, { "exceptions:page_fault_user" },
	{ "irq:irq_handler_entry" },	{ "irq:irq_handler_exit" },
	{ "irq:softirq_raise" },	{ "irq:softirq_entry" },
	{ "irq:softirq_exit" },		{ "raw_syscalls:sys_enter" },
	{ "raw_syscalls:sys_exit" },
};

/* is_profile_option() must be true for @id. */
int profile_option_take(struct profile_options *options, int id,
			const char *text)
{
	options->has_global_interrupts |= id == 'G';
	options->by_comm |= id == OPT_BY_COMM;
	return id == 'H' ? hook_list_add(&options->hooks, text) : 0;
}

/* @config is the instance that the option is for. */
int record_profile_option_take(struct record_options *options,
			       struct ftrace_config *config, int id,
			       const char *text)
{
	config->is_profiled |= id == OPT_PROFILE;
	config->nr_hooks += id == 'H';
	return profile_option_take(&options->profile, id, text);
}

/* Takes ownership of @pattern. */
static void add_event(struct ftrace_config *config, char *pattern,
		      bool has_stack, bool is_optional)
{
	struct event_request request = { REQUEST_EVENTS, pattern, pattern,
					 .is_optional = is_optional };

	if (has_stack)
		strings_add(&request.triggers, "stacktrace");
	vec_push(&config->requests, request);
}

static void add_hook_event(struct ftrace_config *config,
			   const struct hook_event *event, bool has_stack)
{
	add_event(config,
		  event->system ?
			  xasprintf("%s:%s", event->system, event->name) :
			  xstrdup(event->name),
		  has_stack, false);
}

static bool is_excluded(const struct ftrace_config *config, const char *event)
{
	const struct event_request *request;

	vec_for_each(request, &config->requests)
		if (request->excluded &&
		    pattern_matches_entry(request->pattern, event))
			return true;
	return false;
}

/* Not every kernel has all of the events. */
static void add_standard_events(struct ftrace_config *config)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(standard_events); i++)
		if (!is_excluded(config, standard_events[i].name))
			add_event(config, xstrdup(standard_events[i].name),
				  standard_events[i].has_stack, true);
}

/*
 * The depth is one setting for the whole kernel. So, as in trace-cmd, an instance of
 * -B gets no tracer.
 */
static void add_standard_tracer(struct ftrace_config *config)
{
	if (config->tracer)
		return;
	if (config->instance && !streq(config->instance, TOP_NAME)) {
		note("-B %s gets no tracer for its profile; -p function_graph adds one",
		     config->instance);
		return;
	}
	config->tracer = "function_graph";
	config->max_graph_depth = config->max_graph_depth ?: "1";
}

/* Returns the first hook of the next instance. */
static const struct hook *complete_instance(struct ftrace_config *config,
					    const struct hook *hook)
{
	size_t i;

	for (i = 0; i < config->nr_hooks; i++, hook++) {
		add_hook_event(config, &hook->start, hook->has_stack);
		add_hook_event(config, &hook->end, false);
	}
	if (config->is_profiled && !is_given("-S")) {
		add_standard_events(config);
		add_standard_tracer(config);
	}
	return hook;
}

/*
 * Adds the events and the tracer that the options imply. They come after the user's
 * events, so that no -f, -R or -v applies to them by accident.
 */
void profile_complete_options(const struct command *command,
			      struct record_options *options)
{
	const struct hook *hook = options->profile.hooks.items;
	bool is_profile = command == &profile_command;
	struct ftrace_config *config;

	if (!is_profile)
		warn_if_given(
			"-G --by-comm",
			"on a recording; give it to `ringtap report --profile`");
	if (!is_profile && !is_given("--profile"))
		warn_if_given("-S", "without --profile");

	vec_for_each(config, &options->instances) {
		config->is_profiled |= is_profile && config->instance;
		hook = complete_instance(config, hook);
	}
	if (!options->instances.count) {
		options->ftrace.is_profiled |= is_profile;
		complete_instance(&options->ftrace, hook);
	}
}

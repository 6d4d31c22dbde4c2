// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/output_options.h"
#include "cmd/record_options.h"
#include "cmd/set_options.h"
#include "util/log.h"

const struct cli_option set_option_table[] = {
	{ .help = "What to change" },
	{ OPT_NAME, "name", "NAME", "the name of the recording" },
	{ 'B', NULL, "INSTANCE",
	  "the later options are for this instance, or its recording" },

	{ .help = "Events" },
	{ 'e', "event", "EVENT",
	  "a system, an event, system:event, a glob, or all" },
	{ 'v', NULL, NULL,
	  "turn off the events of later -e, or delete the next -B" },
	{ 'f', NULL, "FILTER",
	  "replace the filter of the preceding -e; 0 for none" },
	{ 'R', NULL, "TRIGGER",
	  "add a trigger to the preceding -e; !TRIGGER removes it" },
	{ 'i', NULL, NULL, "ignore an -e that matches nothing yet" },
	{ OPT_KPROBE, "kprobe", "DEF",
	  "define a kernel probe, and turn it on" },
	{ OPT_UPROBE, "uprobe", "DEF",
	  "define a user-space probe, and turn it on" },
	{ 'P', NULL, "PID,...",
	  "trace only these tasks; add them to a recording's" },
	{ OPT_MAX_GRAPH_DEPTH, "max-graph-depth", "N",
	  "graph no deeper than this" },

	{ .help = "Only for ftrace itself" },
	{ 'p', NULL, "TRACER", "function, function_graph, nop, ..." },
	{ 'l', NULL, "FUNCTION", "trace only these functions" },
	{ 'n', NULL, "FUNCTION", "never trace these functions" },
	{ 'g', NULL, "FUNCTION",
	  "graph these functions, and those that they call" },
	{ OPT_MODULE, "module", "MODULE",
	  "limit the -l and -n after it to this module" },
	{ OPT_FUNC_STACK, "func-stack", NULL,
	  "a stack trace with each function of -l" },
	{ 'd', NULL, NULL, "keep a latency tracer from tracing functions" },
	{ 'D', NULL, NULL,
	  "like -d, and disable function tracing system-wide" },
	{ 'T', NULL, NULL, "a stack trace with each event" },
	{ 'O', NULL, "OPTION", "set an ftrace option; noOPTION clears it" },
	{ 'F', NULL, NULL, "trace only COMMAND" },
	{ 'c', NULL, NULL, "with -F or -P, also trace child tasks" },
	{ 'M', NULL, "MASK",
	  "trace only the CPUs of this hex mask; -1 for all" },
	{ 'b', NULL, "SIZE", "the buffer size per CPU; a bare number is KiB" },
	{ 'C', NULL, "CLOCK", "the trace clock" },
	{ OPT_CMDLINES_SIZE, "cmdlines-size", "N",
	  "entries in ftrace's cache of task names" },

	{ .help = "The command, and messages" },
	{ OPT_USER, "user", "USER", "run COMMAND as this user" },
	{ OPT_FORK, "fork", NULL, "do not wait for COMMAND" },
	{ OPT_SET_STDERR, "stderr", NULL,
	  "print messages to standard error, as is the default" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

#define FOR_START "give it to `ringtap start` or `ringtap record`"

const struct cli_option set_refused_table[] = {
	{ 'a', NULL, NULL, FOR_START },
	{ 'k', NULL, NULL, "leave it out, as the settings always stay" },
	{ 'K', NULL, NULL, "leave it out, as earlier settings always stay" },
	{ 'm', NULL, NULL,
	  "it limits a file, so give it to `ringtap start -o OUT`; -b limits a buffer" },
	{ 'o', NULL, NULL, FOR_START },
	{ 'r', NULL, NULL, FOR_START },
	{ 's', NULL, NULL, FOR_START },
	{ 0, "cgroup", NULL, FOR_START },
	{ 0, "context", NULL, FOR_START },
	{ 0, "date", NULL, FOR_START },
	{ 0, "lane", NULL, FOR_START },
	{ 0, "no-filter", NULL, FOR_START },
	{ 0, "subbuf-size", NULL, FOR_START },
	{ 0, "user-stacks", NULL, FOR_START },
	{},
};

#define NEW_RECORDING \
	"start a second recording with it, with `ringtap start --name`"

/* An option that a running recording cannot take. */
struct fixed_option {
	const char *name;
	const char *advice;
};

/* Returns the first such option of those that are only for @config's instance. */
static struct fixed_option find_own_fixed(const struct ftrace_config *config)
{
	const struct {
		bool is_given;
		struct fixed_option option;
	} all[] = {
		{ config->tracer, { "-p", NEW_RECORDING } },
		{ config->functions.count,
		  { "-l or --module", NEW_RECORDING ", or add a --kprobe" } },
		{ config->hidden_functions.count, { "-n", NEW_RECORDING } },
		{ config->graph_functions.count, { "-g", NEW_RECORDING } },
		{ config->function_stacks,
		  { "--func-stack", "use --kprobe with -R stacktrace" } },
		{ config->event_stacks,
		  { "-T", "use -e EVENT -R stacktrace" } },
		{ config->options.count, { "-O", NEW_RECORDING } },
		{ config->has_cpus, { "-M", "use -e EVENT -f 'CPU == N'" } },
		{ config->buffer_size, { "-b", NEW_RECORDING } },
		{ config->clock, { "-C", NEW_RECORDING } },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i].is_given)
			return all[i].option;
	return (struct fixed_option){};
}

/* Returns whether an option is for @config's instance in particular. */
bool has_own_settings(const struct ftrace_config *config)
{
	return config->requests.count || config->pids.count ||
	       config->max_graph_depth || find_own_fixed(config).name;
}

/* Fails if the running recording @name cannot take all of @config. */
int check_for_recording(const struct ftrace_config *config, const char *name)
{
	static const struct fixed_option shared[] = {
		{ "-d", NEW_RECORDING },
		{ "-D", NEW_RECORDING },
		{ "-F", NEW_RECORDING },
		{ "-c", NEW_RECORDING },
		{ "--cmdlines-size",
		  "it would empty the cache of names, so give it to `ringtap start`" },
	};
	struct fixed_option option = find_own_fixed(config);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(shared) && !option.name; i++)
		if (is_given(shared[i].name))
			option = shared[i];
	return option.name ?
		       fail("%s cannot change while the recording named '%s' runs; %s",
			    option.name, name, option.advice) :
		       0;
}

static int check_deletion(const struct ftrace_config *config)
{
	if (streq(config->instance, TOP_NAME))
		return fail(
			"-v before -B deletes the instance, and the top instance cannot be deleted");
	if (has_own_settings(config))
		return fail(
			"-v before -B %s deletes that instance, so it can have no options; put the -v of an earlier instance last",
			config->instance);
	return 0;
}

/* As in trace-cmd, an event that is turned off keeps the filter that it has. */
static void drop_unused_filters(struct ftrace_config *config)
{
	struct event_request *request;

	vec_for_each(request, &config->requests) {
		if (!request->excluded || !request->filter)
			continue;
		warning("the filter '%s' has no effect, as -v turns off all of '%s'; to leave out a part, put its -e before -v, with the opposite filter",
			request->filter, request->pattern);
		free(request->filter);
		request->filter = NULL;
	}
}

static int check_combination(struct record_options *options)
{
	bool has_tasks = options->only_command, uses_v = false;
	const struct event_request *request;
	struct ftrace_config *config;

	vec_for_each(config, &options->instances) {
		if (config->is_negated && check_deletion(config))
			return -1;
		drop_unused_filters(config);
		has_tasks |= config->pids.count;
		uses_v |= config->is_negated;
		vec_for_each(request, &config->requests)
			uses_v |= request->excluded;
	}
	if (!uses_v)
		warn_if_given("-v", "unless an -e or a -B comes after it");
	if (options->ftrace.follow_children && !has_tasks)
		return fail("-c needs -F or -P");
	if (options->command)
		return 0;
	warn_if_given("--fork", "without a command");
	if (options->only_command || options->user)
		return fail("%s needs a command to run",
			    options->user ? "--user" : "-F");
	return 0;
}

/* Returns as record_options_read(). */
int set_options_read(const struct command *command, int argc, char **argv,
		     struct record_options *options)
{
	return record_options_read_by_instance(command, argc, argv, options) ?:
		       check_combination(options);
}

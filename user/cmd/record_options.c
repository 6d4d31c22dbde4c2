// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "cmd/output_options.h"
#include "cmd/profile_options.h"
#include "cmd/record_options.h"
#include "cmd/values.h"
#include "ftrace/functions.h"
#include "ftrace/tracer.h"
#include "model/elf_file.h"
#include "schema/context.h"
#include "util/log.h"
#include "util/units.h"

#define WHITESPACE " \t\r\n"

const struct cli_option record_option_table[] = {
	{ .help = "Events" },
	{ 'e', "event", "EVENT",
	  "a system, an event, system:event, a glob, or all" },
	{ 'v', NULL, NULL,
	  "leave out the events of each later -e of the instance" },
	{ 'f', NULL, "FILTER", "filter the events of the preceding -e" },
	{ 'R', NULL, "TRIGGER",
	  "add a trigger to the events of the preceding -e" },
	{ 'i', NULL, NULL, "ignore an -e that matches nothing yet" },
	{ 'a', NULL, NULL,
	  "also record events that others enable in the instance" },
	{ 'T', NULL, NULL, "record a stack trace with each event" },
	{ OPT_USER_STACKS, "user-stacks", NULL,
	  "record user stacks with the preceding events, or all" },
	{ OPT_PROC_MAP, "proc-map", NULL,
	  "keep the mappings that name user addresses" },
	{ OPT_KPROBE, "kprobe", "DEF", "define a kernel probe, and record it" },
	{ OPT_UPROBE, "uprobe", "DEF",
	  "define a user-space probe, and record it" },
	{ OPT_CONTEXT, "context", "ITEM,...",
	  "add pid, comm, vpid, cgroup, pid_ns, ... to CTF events" },
	{ OPT_SYSCALL_BYTES, "syscall-bytes", "N",
	  "record up to N bytes of a path or a write; 0 for none" },

	{ .help = "Tracers" },
	{ 'p', NULL, "TRACER", "function, function_graph, ..." },
	{ 'l', NULL, "FUNCTION", "trace only these functions" },
	{ 'n', NULL, "FUNCTION", "never trace these functions" },
	{ 'g', NULL, "FUNCTION",
	  "graph these functions, and those that they call" },
	{ OPT_MODULE, "module", "MODULE",
	  "limit the -l and -n after it to this module" },
	{ OPT_MAX_GRAPH_DEPTH, "max-graph-depth", "N",
	  "graph no deeper than this" },
	{ OPT_FUNC_STACK, "func-stack", NULL,
	  "record a stack trace with each function of -l" },
	{ 'd', NULL, NULL, "keep a latency tracer from tracing functions" },
	{ 'D', NULL, NULL,
	  "like -d, and disable function tracing system-wide" },
	{ 'O', NULL, "OPTION", "set an ftrace option; noOPTION clears it" },

	{ .help = "Tasks and CPUs" },
	{ 'F', NULL, NULL, "trace only COMMAND" },
	{ 'P', NULL, "PID,...", "trace only these tasks" },
	{ 'c', NULL, NULL, "with -F or -P, also trace child tasks" },
	{ OPT_CGROUP, "cgroup", "PATH",
	  "trace only the tasks in this cgroup, and below it" },
	{ 'M', NULL, "MASK", "trace only the CPUs of this hex mask" },
	{ OPT_NO_FILTER, "no-filter", NULL,
	  "also record ringtap's own activity" },
	{ OPT_USER, "user", "USER", "run COMMAND as this user" },
	{ OPT_DURATION, "duration", "TIME", "stop after this long" },

	{ .help = "Buffers and clock" },
	{ 'b', NULL, "SIZE", "the buffer size per CPU; a bare number is KiB" },
	{ OPT_SUBBUF_SIZE, "subbuf-size", "SIZE",
	  "the size of a ring buffer page" },
	{ OPT_CMDLINES_SIZE, "cmdlines-size", "N",
	  "entries in ftrace's cache of task names" },
	{ 'B', NULL, "INSTANCE",
	  "record in this ftrace instance, or in 'top'; repeatable" },
	{ 'k', NULL, NULL, "leave the instance and its settings in place" },
	{ 'C', NULL, "CLOCK", "the trace clock; mono by default" },
	{ OPT_DATE, "date", NULL,
	  "show wall-clock times in trace.dat and text" },

	{ .help = "Recorder" },
	{ OPT_LANE, "lane", "auto|ring",
	  "ring sends every event through ftrace's buffer" },
	{ OPT_NO_MODULE, "no-module", NULL, "read ftrace from user space" },
	{ 'r', NULL, "PRIORITY",
	  "readers' real-time priority; default 1, 0 for none" },
	{ 's', NULL, "MICROSECONDS",
	  "read at this interval, instead of on wake-ups" },
	{ OPT_POLL, "poll", NULL, "read without ever sleeping" },
	{ 't', NULL, NULL,
	  "accepted for trace-cmd; ringtap always sends by TCP" },
	{ OPT_FAIL_ON_LOSS, "fail-on-loss", NULL,
	  "exit with status 3 if events were lost" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

#define NO_NETWORK \
	"send to an lttng-relayd with -o net://HOST, or through ssh with -o -"
#define NO_GUESTS \
	"run ringtap inside the guest, with -C tai or -C x86-tsc on both sides"
/* Only the commands that store no trace refuse the options of a profile. */
#define NO_PROFILE "use `ringtap profile`, or `ringtap record --profile`"

const struct cli_option stream_abbreviation_table[] = {
	{ OPT_SUBBUF_SIZE, "s", "SIZE", "" }, { OPT_POLL, "p", NULL, "" }, {}
};

const struct cli_option record_refused_table[] = {

	{ 'A', NULL, NULL, NO_GUESTS },
	{ 'G', NULL, NULL, NO_PROFILE },
	{ 'H', NULL, NULL, NO_PROFILE },
	{ 'K', NULL, NULL,
	  "use -B NAME, which keeps the events that an instance has enabled" },
	{ 'N', NULL, NULL, NO_NETWORK },
	{ 'S', NULL, NULL, NO_PROFILE },
	{ 'V', NULL, NULL, NO_GUESTS },
	{ 0, "by-comm", NULL, NO_PROFILE },

	{ 0, "daemonize", NULL, "use `ringtap start -o OUT`" },
	{ 0, "debug", NULL, "`ringtap doctor` checks the set-up" },
	{ 0, "fork", NULL, "use `ringtap start`" },
	{ 0, "no-fifos", NULL, NO_GUESTS },
	{ 0, "profile", NULL, NO_PROFILE },
	{ 0, "proxy", NULL, NO_GUESTS },
	{ 0, "stderr", NULL,
	  "leave it out, as all messages go to standard error" },
	{ 0, "ts-offset", NULL,
	  "pass it to `trace-cmd report`, or --clock-offset-ns to babeltrace2" },
	{ 0, "tsc2nsec", NULL,
	  "use -C x86-tsc, which is stored with its rate" },
	{ 0, "tsync-interval", NULL, NO_GUESTS },
	{},
};

struct given_option {
	int id;
	char *text;
};

struct given_options {
	struct given_option *items;
	size_t count;
};

struct parser {
	struct record_options *options;
	/* The instance that the next option is for. */
	struct ftrace_config *config;
	bool excluding;
	/* The last --module, and whether an -l or -n has followed it. */
	const char *module;
	bool module_has_pattern;
};

/*
 * Rejects a trigger or function command that takes an ftrace snapshot. That
 * swaps the ring with the snapshot buffer, so the unread events would be lost.
 */
static int refuse_snapshot(const char *command)
{
	if (!starts_with(command + strspn(command, WHITESPACE), "snapshot") &&
	    !strstr(command, ":snapshot") && !strstr(command, ".snapshot("))
		return 0;
	return fail(
		"'%s' would swap unread events out of the recording; use traceoff to stop tracing at that point",
		command);
}

static int add_functions(struct parser *parser, struct strings *list,
			 const char *pattern)
{
	const char *suffix = function_pattern_suffix(pattern);

	if (parser->module && !*suffix)
		vec_push(list, xasprintf("%s" MODULE_COMMAND "%s", pattern,
					 parser->module));
	else
		strings_add(list, pattern);
	parser->module_has_pattern = true;
	return function_pattern_has_command(pattern) ?
		       refuse_snapshot(suffix) :
		       function_pattern_check(pattern);
}

/* A --module with no pattern after it selects all the module's functions. */
static void end_module(struct parser *parser)
{
	if (parser->module && !parser->module_has_pattern)
		add_functions(parser, &parser->config->functions, "*");
	parser->module_has_pattern = false;
}

static int take_pids(struct ftrace_config *config, const char *text)
{
	struct strings words = {};
	char **word;
	int err = 0;
	u64 pid;

	strings_split(&words, text, ", \n");
	if (!words.count)
		err = fail("-P needs a pid");
	vec_for_each(word, &words) {
		err = err ?: number_argument("-P", *word, 1, INT_MAX, &pid);
		if (!err)
			vec_push(&config->pids, (int)pid);
	}
	strings_free(&words);
	return err;
}

static void add_request(struct parser *parser, enum request_kind kind,
			const char *text)
{
	struct event_request request = { .kind = kind, .text = text };

	if (kind == REQUEST_EVENTS) {
		request.pattern = xstrdup(text);
		request.excluded = parser->excluding;
	}
	vec_push(&parser->config->requests, request);
}

/* The kernel ignores spaces around a trigger, so ringtap must not see them either. */
static char *trim_trigger(const char *text)
{
	bool removes;
	int length;

	text += strspn(text, WHITESPACE);
	removes = *text == '!';
	text += removes + strspn(text + removes, WHITESPACE);
	for (length = (int)strlen(text);
	     length && strchr(WHITESPACE, text[length - 1]);)
		length--;
	return xasprintf("%s%.*s", removes ? "!" : "", length, text);
}

static int qualify_request(struct event_requests *requests, int id,
			   const char *text)
{
	struct event_request *request =
		requests->count ? &requests->items[requests->count - 1] : NULL;
	char *before __autofree = NULL;

	if (!request)
		return fail(
			"-%c applies to the -e before it, and there is none",
			id);
	if (id == 'R') {
		vec_push(&request->triggers, trim_trigger(text));
		return refuse_snapshot(text);
	}
	before = request->filter;
	request->filter = before ? xasprintf("(%s) && (%s)", before, text) :
				   xstrdup(text);
	return 0;
}

static void add_user_stacks(struct ftrace_config *config)
{
	struct event_request *request;

	config->user_stacks = true;
	config->user_stacks_for_all |= !config->requests.count;
	vec_for_each(request, &config->requests)
		request->has_user_stacks = true;
}

static int take_instance(struct parser *parser, const char *name)
{
	struct ftrace_configs *all = &parser->options->instances;
	const struct ftrace_config *other;

	if (instance_argument(name))
		return -1;
	if (!all->count) {
		parser->config->instance = name;
		return 0;
	}

	vec_for_each(other, all)
		if (other->instance && streq(other->instance, name))
			return fail(
				"-B %s is given twice; put all its options after one",
				name);
	if (all->count == MAX_RECORDED_INSTANCES)
		return fail("-B can be given at most %d times",
			    MAX_RECORDED_INSTANCES - 1);
	end_module(parser);
	vec_push(all,
		 (struct ftrace_config){ .instance = name,
					 .is_negated = parser->excluding });
	*parser = (struct parser){ parser->options,
				   &all->items[all->count - 1] };
	return 0;
}

/* Returns 0, -1 on error, or 1 if @id is not an ftrace option. */
static int take_ftrace_option(struct parser *parser, int id, const char *text)
{
	struct ftrace_config *config = parser->config;
	struct ftrace_config *shared = &parser->options->ftrace;
	u64 depth;

	/*
	 * The kernel would silently accept an empty string, and record
	 * everything.
	 */
	if (id < FIRST_LONG_OPTION && strchr("efRlng", id) &&
	    !text[strspn(text, WHITESPACE)])
		return fail("the argument of -%c is empty", id);

	switch (id) {
	case 'e':
		add_request(parser, REQUEST_EVENTS, text);
		return 0;
	case OPT_KPROBE:
	case OPT_UPROBE:
		add_request(parser,
			    id == OPT_KPROBE ? REQUEST_KPROBE : REQUEST_UPROBE,
			    text);
		return 0;
	case 'v':
		parser->excluding = true;
		return 0;
	case 'f':
	case 'R':
		return qualify_request(&config->requests, id, text);
	case 'i':
		shared->ignore_missing = true;
		return 0;
	case 'a':
		shared->all_formats = true;
		return 0;
	case 'T':
		config->event_stacks = true;
		return 0;
	case OPT_USER_STACKS:
		add_user_stacks(config);
		return 0;
	case OPT_SYSCALL_BYTES:
		shared->has_syscall_bytes = true;
		return number_argument("--syscall-bytes", text, 0,
				       RINGTAP_MAX_USER_BYTES,
				       &shared->syscall_bytes);
	case 'p':
		if (config->tracer)
			return fail(
				"an instance has one tracer, and -p is given twice");
		config->tracer = text;
		return 0;
	case 'l':
		return add_functions(parser, &config->functions, text);
	case 'n':
		return add_functions(parser, &config->hidden_functions, text);
	case 'g':
		strings_add(&config->graph_functions, text);
		return function_pattern_check(text);
	case OPT_MODULE:
		end_module(parser);
		parser->module = text;
		return *text ? 0 : fail("the name of --module is empty");
	case OPT_MAX_GRAPH_DEPTH:
		config->max_graph_depth = text;
		return number_argument("--max-graph-depth", text, 0, INT_MAX,
				       &depth);
	case OPT_FUNC_STACK:
		config->function_stacks = true;
		return 0;
	case 'D':
	case 'd':
		shared->no_ftrace_at_all |= id == 'D';
		shared->no_function_trace = true;
		return 0;
	case 'O':
		if (streq(text, "func_stack_trace"))
			config->function_stacks = true;
		else
			strings_add(&config->options, text);
		return 0;
	case 'P':
		return take_pids(config, text);
	case 'c':
		shared->follow_children = true;
		return 0;
	case 'M':
		config->has_cpus = true;
		return cpus_parse_mask(&config->cpus, text) ?
			       0 :
			       fail("-M takes a hex mask of CPUs, such as 3 or f0, not '%s'",
				    text);
	case 'b':
		return size_argument("-b", text, &config->buffer_size);
	case OPT_SUBBUF_SIZE:
		return size_argument("--subbuf-size", text, &config->page_size);
	case OPT_CMDLINES_SIZE:
		return number_argument("--cmdlines-size", text, 1, 32768,
				       &shared->cmdlines_size);
	case 'B':
		return take_instance(parser, text);
	case 'k':
		shared->keep = true;
		return 0;
	case 'C':
		config->clock = text;
		return 0;
	default:
		return 1;
	}
}

static int take_option(struct parser *parser, int id, char *text)
{
	struct record_options *options = parser->options;

	if (is_record_profile_option(id))
		return record_profile_option_take(options, parser->config, id,
						  text);
	if (is_output_option(id))
		return output_option_take(options, id, text);

	switch (id) {
	case OPT_CONTEXT:
		return context_parse(text, &options->context);
	case 'F':
		options->only_command = true;
		return 0;
	case OPT_CGROUP:
		if (options->cgroup)
			return fail(
				"a recording has one cgroup, and --cgroup is given twice; give a parent of both");
		options->cgroup = text;
		return *text ? 0 : fail("the path of --cgroup is empty");
	case OPT_PROC_MAP:
		options->keeps_mappings = true;
		return 0;
	case OPT_NO_FILTER:
		options->show_own_activity = true;
		return 0;
	case OPT_USER:
		options->user = text;
		return 0;
	case OPT_DURATION:
		return duration_argument("--duration", text, 1,
					 &options->duration);
	case OPT_STREAM_JSON:
		options->json = true;
		return 0;
	case OPT_DATE:
		options->show_date = true;
		return 0;
	case OPT_LANE:
		options->ring_only = streq(text, "ring");
		return options->ring_only || streq(text, "auto") ?
			       0 :
			       fail("--lane takes auto or ring, not '%s'",
				    text);
	case OPT_NO_MODULE:
		options->no_module = true;
		return 0;
	case 'r':
		options->has_priority = true;
		return number_argument("-r", text, 0, 99, &options->priority);
	case 's':
		return number_argument("-s", text, 0, INT_MAX,
				       &options->sleep_us);
	case OPT_POLL:
		options->busy_poll = true;
		return 0;
	case OPT_FAIL_ON_LOSS:
		options->fail_on_loss = true;
		return 0;
	case 't':
		warning("-t has no effect, as ringtap always sends by TCP; -B top records in the top instance");
		return 0;
	case OPT_SET_STDERR:
		return 0;
	case 'q':
		log_set_quiet(true);
		return 0;
	default:
		return take_ftrace_option(parser, id, text);
	}
}

static int check_user_stacks(const struct record_options *options)
{
	const struct ftrace_config *config = &options->ftrace;

	/* Without the programs' build ids, no frame could ever be named. */
	if (elf_file_check_build())
		return fail(
			"--user-stacks cannot work: %s; -O userstacktrace records the bare addresses",
			elf_file_check_build());
	/* A snapshot trigger adds events of its own later. */
	if (!config->requests.count && !has_snapshot_trigger(options) &&
	    (config->tracer || !config->instance))
		return fail(
			"--user-stacks needs events from -e, --kprobe or --uprobe; ftrace adds no user stacks to a tracer's functions");
	if (tracer_is_latency(config->tracer))
		return fail(
			"--user-stacks needs events, and the %s tracer gives only a report",
			config->tracer);
	if (strings_have(&config->options, "nouserstacktrace"))
		return fail("-O nouserstacktrace would turn --user-stacks off");
	return 0;
}

static int check_combination(const struct record_options *options)
{
	const struct ftrace_config *config = &options->ftrace;
	const char *tracer = config->tracer ?: "";

	if (!config->requests.count && !config->tracer && !config->instance &&
	    !has_snapshot_trigger(options))
		return fail(
			"there is nothing to record: give events with -e, or a tracer with -p");
	if ((options->only_command || options->user) && !options->command)
		return fail("%s needs a command to run",
			    options->user ? "--user" : "-F");
	if (config->follow_children && !options->only_command &&
	    !config->pids.count)
		return fail("-c needs -F or -P");
	if (config->function_stacks &&
	    (!streq(tracer, "function") ||
	     !function_patterns_choose(&config->functions)))
		return fail(
			"--func-stack needs -p function and -l: a stack for every function could hang the machine");
	if ((config->graph_functions.count || config->max_graph_depth) &&
	    !streq(tracer, "function_graph"))
		return fail("-g and --max-graph-depth need -p function_graph");
	if (options->context & ~RING_CONTEXT &&
	    (options->no_module || options->ring_only))
		return fail(
			"--context needs the direct lane, which %s turns off",
			options->no_module ? "--no-module" : "--lane ring");
	if ((options->cgroup || options->context) &&
	    (options->no_module || tracer_is_latency(tracer)))
		return fail("%s needs the module, which %s does not use",
			    options->cgroup ? "--cgroup" : "--context",
			    options->no_module ? "--no-module" :
						 "a latency tracer");
	return config->user_stacks ? check_user_stacks(options) : 0;
}

static int keep_option(void *given, int id, char *text)
{
	vec_push((struct given_options *)given,
		 (struct given_option){ id, text });
	return 0;
}

/* Returns true if there is an option with one of the letters @ids on each side of @middle. */
static bool is_on_both_sides(const struct given_options *given,
			     const struct given_option *middle, const char *ids)
{
	bool is_before = false, is_after = false;
	const struct given_option *option;

	vec_for_each(option, given) {
		if (option->id >= FIRST_LONG_OPTION || !strchr(ids, option->id))
			continue;
		is_before |= option < middle;
		is_after |= option > middle;
	}
	return is_before && is_after;
}

/*
 * A single -B names the instance of the whole recording, wherever it stands. The
 * line is divided at each -B, as in trace-cmd, only if it makes no sense otherwise: it
 * has a second -B, or each side has a tracer, or something to record and a CPU mask.
 */
static bool has_several_instances(const struct given_options *given)
{
	const struct given_option *option, *instance = NULL;

	vec_for_each(option, given) {
		if (option->id == 'B' && instance)
			return true;
		if (option->id == 'B')
			instance = option;
	}
	return instance && (is_on_both_sides(given, instance, "p") ||
			    (is_on_both_sides(given, instance, "M") &&
			     is_on_both_sides(given, instance, "ep")));
}

/* Copies the options that are for all instances, wherever they stand. */
static void share_options(struct ftrace_config *config,
			  const struct ftrace_config *shared)
{
	config->ignore_missing = shared->ignore_missing;
	config->all_formats = shared->all_formats;
	config->has_syscall_bytes = shared->has_syscall_bytes;
	config->syscall_bytes = shared->syscall_bytes;
	config->no_ftrace_at_all = shared->no_ftrace_at_all;
	config->no_function_trace = shared->no_function_trace;
	config->follow_children = shared->follow_children;
	config->cmdlines_size = shared->cmdlines_size;
	config->keep = shared->keep;
}

static int parse(const struct command *command, int argc, char **argv,
		 struct record_options *options, bool always_divides)
{
	struct parser parser = { options, &options->ftrace };
	const struct given_option *option;
	struct given_options given = {};
	struct ftrace_config *config;
	int first, err;

	record_options_init(options);
	first = read_options(command, argc, argv, keep_option, &given);
	err = first < 0 ? first : 0;
	if (always_divides || has_several_instances(&given)) {
		vec_push(&options->instances, (struct ftrace_config){});
		parser.config = options->instances.items;
	}
	vec_for_each(option, &given)
		err = err ?: take_option(&parser, option->id, option->text);
	free(given.items);
	if (err)
		return err;

	end_module(&parser);
	profile_complete_options(command, options);
	vec_for_each(config, &options->instances)
		share_options(config, &options->ftrace);
	if (first < argc)
		options->command = argv + first;
	return 0;
}

/*
 * Reads the line of `ringtap set`. Each instance is in &record_options.instances,
 * after an item for the options before the first -B, which may be empty. The
 * options are not checked against each other. Returns as record_options_read().
 */
int record_options_read_by_instance(const struct command *command, int argc,
				    char **argv, struct record_options *options)
{
	return parse(command, argc, argv, options, true);
}

static bool has_settings(const struct ftrace_config *config)
{
	return config->buffer_size || config->page_size || config->has_cpus ||
	       config->options.count || config->event_stacks ||
	       config->user_stacks || config->pids.count ||
	       config->functions.count || config->hidden_functions.count ||
	       config->graph_functions.count || config->max_graph_depth ||
	       config->function_stacks;
}

/* As in trace-cmd, the first -C is also for the instances that have none. */
static void share_clock(struct ftrace_configs *all)
{
	struct ftrace_config *config;
	const char *first = NULL;

	vec_for_each(config, all)
		first = first ?: config->clock;
	vec_for_each(config, all)
		config->clock = config->clock ?: first;
}

static void drop_unused_top(struct ftrace_configs *all)
{
	struct ftrace_config *top = all->items;

	if (top->requests.count || top->tracer)
		return;
	if (has_settings(top))
		warning("no event or tracer comes before the first -B, so the settings there have no effect; put them after each -B");
	ftrace_config_free(top);
	memmove(top, top + 1, --all->count * sizeof(*top));
}

/* A trace has its top buffer first. */
static int put_top_first(struct ftrace_configs *all)
{
	struct ftrace_config *config, first = *all->items;

	vec_for_each(config, all) {
		if (!config->instance || !streq(config->instance, TOP_NAME))
			continue;
		if (!first.instance)
			return fail(
				"the events before the first -B are the trace's top buffer too; put them after -B top");
		*all->items = *config;
		*config = first;
	}
	return 0;
}

static int check_instances(struct record_options *options)
{
	struct ftrace_configs *all = &options->instances;
	struct ftrace_config *config;
	bool has_tasks = options->only_command;
	int err = 0;

	share_clock(all);
	drop_unused_top(all);
	if (put_top_first(all))
		return -1;
	vec_for_each(config, all)
		has_tasks |= config->pids.count;
	vec_for_each(config, all) {
		struct record_options one;

		/* This setting is for the whole kernel, and must be undone only once. */
		if (config != all->items)
			config->cmdlines_size = 0;
		if (has_tasks && !options->only_command && !config->pids.count)
			config->follow_children = false;
		if (tracer_is_latency(config->tracer))
			return fail(
				"the %s tracer gives only a report, which cannot be in one trace with other instances",
				config->tracer);
		one = options_of_instance(options, config);
		log_set_subject(config->instance);
		err = err ?: check_combination(&one);
		log_set_subject(NULL);
	}
	return err;
}

/*
 * Returns 0, -1 or OPTIONS_DONE. In every case, the caller must call
 * record_options_free() later.
 */
int record_options_read(const struct command *command, int argc, char **argv,
			struct record_options *options)
{
	return parse(command, argc, argv, options, false) ?:
		       options->instances.count ? check_instances(options) :
						  check_combination(options);
}

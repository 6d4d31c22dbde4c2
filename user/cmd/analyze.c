// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap analyze`: answers a question about a trace, or about the running system. */
#include <stdio.h>
#include <sys/stat.h>

#include "analysis/common/syscall_names.h"
#include "analysis/questions.h"
#include "cmd/analyze_live.h"
#include "cmd/command.h"
#include "cmd/values.h"
#include "format/format.h"
#include "output/destination.h"
#include "merge/merge.h"
#include "transport/ctf_files.h"
#include "util/log.h"

/* The options that are of use only with a recording. */
#define LIVE_OPTIONS \
	"-o --duration -F -b --cgroup --no-module --user-stacks --max-graph-depth"

enum {
	OPT_TASK = FIRST_LONG_OPTION,
	OPT_CPU,
	OPT_FROM,
	OPT_TO,
	OPT_TOP,
	OPT_HISTOGRAM,
	OPT_JSON,
	OPT_FOLDED,
	OPT_SALVAGE,
	OPT_ARCH,
	OPT_DURATION,
	OPT_CGROUP,
	OPT_NO_MODULE,
	OPT_USER_STACKS,
	OPT_MAX_GRAPH_DEPTH,
};

static const struct cli_option options_table[] = {
	{ .help = "What to count" },
	{ OPT_TASK, "task", "TASK",
	  "only this task: a name, a pid or a thread id" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{ OPT_FROM, "from", "TIME",
	  "as `report -t` shows it, or +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "in the same form as for --from" },
	{ 'g', NULL, "FUNCTION",
	  "functions: only these, and those that they call" },
	{ 'l', NULL, "FUNCTION", "functions: only these" },
	{ 'n', NULL, "FUNCTION", "functions: never these" },

	{ .help = "The answer" },
	{ OPT_TOP, "top", "N",
	  "print this many rows; by default 10, or all for scripts" },
	{ OPT_HISTOGRAM, "histogram", NULL,
	  "add the distribution of each row" },
	{ OPT_JSON, "json", NULL, "print JSON" },
	{ OPT_FOLDED, "folded", NULL,
	  "offcpu, functions: print stacks for flame graph tools" },
	{ 'q', "quiet", NULL, "print only the answer, warnings and errors" },

	{ .help = "From stored traces" },
	{ 'i', "input", "TRACE", "the same as a TRACE argument" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the traces" },
	{ OPT_ARCH, "arch", "ARCH",
	  "syscalls: the traced machine, as `uname -m` names it" },

	{ .help = "From the running system, if there is no TRACE" },
	{ 'o', "output", "OUT", "keep the trace" },
	{ OPT_DURATION, "duration", "TIME", "stop after this long" },
	{ 'F', NULL, NULL, "only COMMAND, and the tasks that it starts" },
	{ OPT_CGROUP, "cgroup", "PATH",
	  "syscalls, functions: only the tasks in this cgroup" },
	{ 'b', NULL, "SIZE", "the buffer size per CPU; a bare number is KiB" },
	{ OPT_NO_MODULE, "no-module", NULL, "read ftrace from user space" },
	{ OPT_USER_STACKS, "user-stacks", NULL,
	  "offcpu: also record user stacks" },
	{ OPT_MAX_GRAPH_DEPTH, "max-graph-depth", "N",
	  "functions: go no deeper than this" },
	{},
};

struct analyze_options {
	const struct question *question;
	struct query query;
	struct task_choice tasks;
	struct cpus cpus;
	struct live_options live;
};

/* The traces as the user has named them. */
static struct trace_list named_traces;

static void print_questions(void)
{
	const struct question *const *question;

	puts("\nQuestions:");
	for (question = questions; *question; question++)
		printf("  %-10s %s\n", (*question)->name, (*question)->summary);
}

static void add_trace(struct query *query, const char *text)
{
	strings_add(&named_traces.arguments, text);
	format_add_traces(&query->paths, text);
}

static int take_form(struct query *query, enum answer_form form)
{
	if (query->form != FORM_TEXT && query->form != form)
		return fail(
			"--json and --folded are two forms of the answer; give one");
	query->form = form;
	return 0;
}

/* `ringtap record` checks the argument. */
static int pass_on(struct live_options *live, const char *option,
		   const char *text)
{
	strings_add(&live->passed_on, option);
	if (text)
		strings_add(&live->passed_on, text);
	return 0;
}

static int take_functions(struct analyze_options *options, struct strings *list,
			  const char *option, const char *text)
{
	strings_split(list, text, " ");
	return *text ? pass_on(&options->live, option, text) :
		       fail("the argument of %s is empty", option);
}

static int take_option(void *context, int id, char *text)
{
	struct analyze_options *options = context;
	struct live_options *live = &options->live;
	struct query *query = &options->query;

	switch (id) {
	case OPT_TASK:
		return task_choice_add(query->tasks, text);
	case OPT_CPU:
		query->cpus = &options->cpus;
		return cpus_argument("--cpu", text, &options->cpus);
	case OPT_FROM:
		return time_argument("--from", text, &query->range.from);
	case OPT_TO:
		return time_argument("--to", text, &query->range.to);
	case 'g':
		return take_functions(options, &query->graph_functions, "-g",
				      text);
	case 'l':
		return take_functions(options, &query->functions, "-l", text);
	case 'n':
		return take_functions(options, &query->hidden_functions, "-n",
				      text);
	case OPT_TOP:
		return top_argument(text, &query->top);
	case OPT_JSON:
		return take_form(query, FORM_JSON);
	case OPT_FOLDED:
		return take_form(query, FORM_FOLDED);
	case 'q':
		log_set_quiet(true);
		return 0;
	case 'i':
		add_trace(query, text);
		return 0;
	case OPT_ARCH:
		query->architecture = text;
		return architecture_by_name(text) != UNKNOWN_ARCHITECTURE ?
			       0 :
			       fail("--arch takes a name such as x86_64, aarch64 or armv7l, and there is no table of system calls for '%s'",
				    text);
	case 'o':
		live->output = text;
		return target_kind_of(text) == TARGET_DISK ?
			       0 :
			       fail("analyze keeps its trace in a file or a directory, and cannot send it to %s",
				    text);
	case OPT_DURATION:
		return pass_on(live, "--duration", text);
	case OPT_CGROUP:
		return pass_on(live, "--cgroup", text);
	case 'b':
		return pass_on(live, "-b", text);
	case OPT_NO_MODULE:
		return pass_on(live, "--no-module", NULL);
	case OPT_USER_STACKS:
		return pass_on(live, "--user-stacks", NULL);
	case OPT_MAX_GRAPH_DEPTH:
		return pass_on(live, "--max-graph-depth", text);
	default:
		query->histogram |= id == OPT_HISTOGRAM;
		query->salvage |= id == OPT_SALVAGE;
		live->only_command |= id == 'F';
		return 0;
	}
}

/* @name is NULL if none was given. */
static int find_question(struct analyze_options *options, const char *name)
{
	const struct question *const *question;
	struct buf names __autobuf = {};

	for (question = questions; *question; question++) {
		if (name && !strcasecmp(name, (*question)->name))
			options->question = *question;
		buf_printf(&names, "%s%s",
			   !names.size ? "" :
			   question[1] ? ", " :
					 " or ",
			   (*question)->name);
	}
	if (options->question)
		return 0;
	return name ? fail("there is no question '%s'; ask %s", name,
			   names.data) :
		      fail("analyze needs a question: %s", names.data);
}

/*
 * Returns the first of the space-separated @candidates that was given and is not
 * among @exceptions, or NULL. The caller frees it.
 */
static char *find_given(const char *candidates, const char *exceptions)
{
	struct strings list = {}, allowed = {};
	char **option, *found = NULL;

	strings_split(&list, candidates ?: "", " ");
	strings_split(&allowed, exceptions ?: "", " ");
	vec_for_each(option, &list)
		if (!found && is_given(*option) &&
		    !strings_have(&allowed, *option))
			found = xstrdup(*option);
	strings_free(&list);
	strings_free(&allowed);
	return found;
}

static int check_question(const struct question *asked)
{
	const struct question *const *other;

	for (other = questions; *other; other++) {
		char *option __autofree = find_given((*other)->own_options,
						     asked->own_options);

		if (option)
			return fail(
				"%s is not an option of `analyze %s`; `analyze %s` has it",
				option, asked->name, (*other)->name);
	}
	if (asked->flags & QUESTION_NO_TASKS &&
	    (is_given("--task") || is_given("-F")))
		return fail(
			"`analyze %s` is not about tasks, so it has no --task and no -F",
			asked->name);
	return 0;
}

static bool is_program(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) &&
	       status.st_mode & S_IXUSR;
}

static int check_stored(const struct analyze_options *options)
{
	char *option __autofree = find_given(LIVE_OPTIONS, NULL);
	char **path;

	if (strings_have(&options->query.paths, "-"))
		return fail(
			"analyze cannot read standard input; save the trace in a file first");
	vec_for_each(path, &options->query.paths)
		if (!format_recognize(*path) && is_program(*path))
			return fail(
				"%s is a program, and not a trace; to run it, put -- before it",
				*path);
	if (option || options->live.command)
		return fail(
			"%s is for a new recording, but the trace %s was given too",
			option ?: "a command", options->query.paths.items[0]);
	return 0;
}

static int check_options(const struct analyze_options *options)
{
	const struct query *query = &options->query;

	if (check_question(options->question))
		return -1;
	if (query->histogram && query->form == FORM_FOLDED)
		return fail("--folded has no place for --histogram");
	if (query->paths.count)
		return check_stored(options);
	if (options->live.only_command && !options->live.command)
		return fail("-F needs a command to run, after --");
	warn_if_given("--salvage", "on a new recording");
	return time_range_check_order(&query->range);
}

/* Options and traces may come in any order. The command is what follows "--". */
static int read_arguments(int argc, char **argv,
			  struct analyze_options *options)
{
	int end = 1, at;

	while (end < argc && !streq(argv[end], "--"))
		end++;
	if (end + 1 < argc)
		options->live.command = argv + end + 1;
	at = read_options(&analyze_command, end, argv, take_option, options);
	if (at < 0)
		return at;
	if (find_question(options, at < end ? argv[at] : NULL))
		return -1;
	while (++at < end)
		add_trace(&options->query, argv[at]);
	if (!options->query.top && options->query.form == FORM_TEXT)
		options->query.top = DEFAULT_TOP;
	return check_options(options);
}

static void forget_functions(struct query *query)
{
	strings_free(&query->functions);
	strings_free(&query->hidden_functions);
	strings_free(&query->graph_functions);
}

static struct input *open_merged(const char *label,
				 const struct input_options *options)
{
	return open_traces(&named_traces, options);
}

/* Chunks need no check, which would take longer than the answer. */
static bool are_chunks(const struct strings *paths)
{
	char **path;

	vec_for_each(path, paths)
		if (!is_chunk_name(basename(*path)))
			return false;
	return true;
}

/* Traces are read one after the other, unless they cover the same time. */
static int ask_stored(const struct question *question, struct query *query)
{
	int ret;

	named_traces.output = ctf_format;
	ret = query->paths.count > 1 && !are_chunks(&query->paths) ?
		      traces_complement_each_other(&named_traces,
						   query->salvage) :
		      0;
	if (ret <= 0)
		return ret ?: question_ask(question, query, open_trace);
	strings_free(&query->paths);
	vec_push(&query->paths, trace_list_label(&named_traces));
	query->merged_paths = &named_traces.arguments;
	return question_ask(question, query, open_merged);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct analyze_options options = { .query.tasks = &options.tasks };
	struct query *query = &options.query;
	int status = read_arguments(argc, argv, &options);

	if (status) {
		status = status_of_bad_options(status);
	} else if (query->paths.count) {
		status = ask_stored(options.question, query) ? EXIT_FAILURE :
							       EXIT_SUCCESS;
	} else {
		/* The kernel selects the functions, and knows more kinds of pattern. */
		forget_functions(query);
		status = analyze_live(options.question, query, &options.live);
	}
	forget_functions(query);
	strings_free(&named_traces.arguments);
	strings_free(&query->paths);
	task_choice_free(&options.tasks);
	strings_free(&options.live.passed_on);
	return status;
}

static const struct cli_option abbreviations_table[] = {
	{ OPT_CPU, "c", "LIST", "" }, {}
};

const struct command analyze_command = {
	.name = "analyze",
	.synopsis = "QUESTION [OPTIONS] [TRACE... | -- COMMAND...]",
	.summary = "Answer a question, such as why a task ran late",
	.options = { options_table },
	.print_choices = print_questions,
	.abbreviations = abbreviations_table,
	.run = run,
};

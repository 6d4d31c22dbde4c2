// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <traceevent/event-parse.h>

#include "cmd/command.h"
#include "daemon/registry.h"
#include "format/format.h"
#include "util/buf.h"
#include "util/log.h"

#define HELP_COLUMN 26
#define OPT_VERBOSE INT_MAX

/* @names has the @nr_full_names options first, and then their @abbreviations. */
struct getopt_tables {
	struct buf letters;
	VEC(struct option) names;
	size_t nr_full_names;
	struct strings abbreviations;
};

/* The options on the command line, in order, as "-x" or else "--name". */
static struct strings given;

static void print_argument(struct buf *out, const char *argument)
{
	char *formats __autofree = streq(argument, FORMAT_ARGUMENT) ?
					   format_list_names("|", "|") :
					   NULL;

	buf_printf(out, "%s%s", *argument == '[' ? "" : " ",
		   formats ?: argument);
}

static void print_options(const struct cli_option *option)
{
	for (; option && option->help; option++) {
		struct buf left __autobuf = {};

		if (!option->id) {
			printf("\n%s:\n", option->help);
			continue;
		}
		if (option->id < FIRST_LONG_OPTION)
			buf_printf(&left, "-%c%s", option->id,
				   option->name ? ", " : "");
		if (option->name)
			buf_printf(&left, "--%s", option->name);
		if (option->argument)
			print_argument(&left, option->argument);
		printf("  %-*s  %s\n", HELP_COLUMN - 4, left.data,
		       option->help);
	}
}

static void print_help(const struct command *command)
{
	size_t i;

	printf("Usage: ringtap %s %s\n\n%s.\n", command->name,
	       command->synopsis, command->summary);
	if (command->print_choices)
		command->print_choices();
	for (i = 0; i < MAX_OPTION_TABLES; i++)
		print_options(command->options[i]);
}

static int argument_kind(const struct cli_option *option)
{
	if (!option->argument)
		return no_argument;
	return *option->argument == '[' ? optional_argument : required_argument;
}

static void add_to_tables(struct getopt_tables *tables,
			  const struct cli_option *option)
{
	for (; option && option->help; option++) {
		if (option->id && option->id < FIRST_LONG_OPTION)
			buf_printf(&tables->letters, "%c%.*s", option->id,
				   argument_kind(option), "::");
		if (option->name)
			vec_push(&tables->names,
				 (struct option){ option->name,
						  argument_kind(option), NULL,
						  option->id });
	}
}

static size_t count_matches(const struct getopt_tables *tables,
			    const char *prefix)
{
	size_t count = 0, i;

	for (i = 0; i < tables->nr_full_names; i++)
		count += starts_with(tables->names.items[i].name, prefix);
	return count;
}

/*
 * getopt finds --use ambiguous, since --user-stacks matches as well as --user.
 * A new option that extends the name of another must not break the older one's
 * abbreviations, so they become names of their own.
 */
static void add_abbreviations(struct getopt_tables *tables,
			      struct option option)
{
	size_t count = count_matches(tables, option.name);
	size_t length = strlen(option.name);

	while (count > 1 && --length) {
		char *prefix = xstrndup(option.name, length);

		vec_push(&tables->abbreviations, prefix);
		if (count_matches(tables, prefix) > count)
			return;
		option.name = prefix;
		vec_push(&tables->names, option);
	}
}

static int refuse_ambiguous(const struct getopt_tables *tables,
			    const char *typed)
{
	struct buf list __autobuf = {};
	size_t i;

	for (i = 0; i < tables->nr_full_names; i++)
		if (starts_with(tables->names.items[i].name, typed + 2))
			buf_printf(&list, "%s--%s", list.size ? ", " : "",
				   tables->names.items[i].name);
	return fail("%s is ambiguous: it could be %s", typed, list.data);
}

/*
 * Reports an option that getopt rejected. @word is the command-line argument,
 * and @letter is getopt's optopt.
 */
static int refuse(const struct command *command,
		  const struct getopt_tables *tables, const char *word,
		  int letter)
{
	bool is_long = starts_with(word, "--");
	char *typed __autofree = is_long ? xstrndup(word, strcspn(word, "=")) :
					   xasprintf("-%c", letter);
	const struct cli_option *option;

	for (option = command->refused; option && option->help; option++)
		if (is_long ? option->name && streq(option->name, typed + 2) :
			      option->id == letter)
			return fail(
				"%s is an option of trace-cmd that ringtap lacks: %s",
				typed, option->help);
	if (is_long && letter)
		return fail("%s takes no argument", typed);
	if (is_long && typed[2] && count_matches(tables, typed + 2) > 1)
		return refuse_ambiguous(tables, typed);
	return fail("%s has no option %s; see `ringtap %s --help`",
		    command->name, typed, command->name);
}

static char *spell_option(const struct getopt_tables *tables, int id)
{
	const struct option *option = tables->names.items;

	if (id < FIRST_LONG_OPTION)
		return xasprintf("-%c", id);
	while (option->val != id)
		option++;
	return xasprintf("--%s", option->name);
}

/*
 * Remembers that @option was given. Warns about a repeated -o or --name, since
 * the user may expect both to be used.
 */
static void note_given(char *option, const char *argument)
{
	if ((streq(option, "-o") || streq(option, "--name")) && argument &&
	    is_given(option))
		warning("only the last %s is used, which is '%s'", option,
			argument);
	vec_push(&given, option);
}

/* @option is spelled "-x" if it has a letter, and otherwise "--name". */
bool is_given(const char *option)
{
	return strings_have(&given, option);
}

/*
 * Warns about each of the space-separated @options that was given. @reason
 * completes the sentence "OPTION has no effect ...".
 */
void warn_if_given(const char *options, const char *reason)
{
	struct strings list = {};
	char **option;

	strings_split(&list, options, " ");
	vec_for_each(option, &list)
		if (is_given(*option))
			warning("%s has no effect %s", *option, reason);
	strings_free(&list);
}

/* Warns if @option was given with no @follower after it to apply to. */
void warn_unless_followed(const char *option, const char *follower)
{
	bool is_waiting = false;
	char **one;

	vec_for_each(one, &given) {
		if (is_waiting && streq(*one, follower))
			return;
		is_waiting |= streq(*one, option);
	}
	if (is_waiting)
		warning("%s has no effect, as no %s comes after it", option,
			follower);
}

const struct cli_option verbose_option_table[] = {
	{ OPT_VERBOSE, "verbose", "[=LEVEL]",
	  "which messages to print: error, warning, info or debug" },
	{},
};

/* The levels and their numbers are those of libtraceevent. A name may be cut short, as in "warn". An error is always printed. */
int take_log_level(const char *text)
{
	static const char *const names[] = { "none",	"critical", "error",
					     "warning", "info",	    "debug",
					     "all" };
	size_t level;

	for (level = 0; level < ARRAY_SIZE(names); level++) {
		bool is_name = !strncasecmp(text, names[level],
					    max_u64(strlen(text), 3));
		bool is_digit = *text == (char)('0' + level) && !text[1];

		if (!is_name && !is_digit)
			continue;
		log_set_quiet(level < TEP_LOG_INFO);
		if (level < TEP_LOG_WARNING)
			log_hide_warnings();
		if (level > TEP_LOG_INFO)
			tep_set_loglevel(level);
		return 0;
	}
	return fail(
		"--verbose takes none, critical, error, warning, info, debug or all, or 0 to 6; not '%s'",
		text);
}

/**
 * read_options() - pass each option to @take, in order
 * @command: has the option tables
 * @argc: the number of entries in @argv
 * @argv: the arguments, starting with the command's name
 * @take: handles one option; returns 0, or logs an error and returns -1
 * @settings: passed to @take
 *
 * Return: the index of the first argument that is not an option, -1 on error,
 * or OPTIONS_DONE after --help.
 */
int read_options(const struct command *command, int argc, char **argv,
		 int (*take)(void *settings, int id, char *argument),
		 void *settings)
{
	static const struct cli_option help[] = { { 'h', "help", NULL, "" },
						  {} };
	struct getopt_tables tables = {};
	int ret = 0, before, id;
	size_t i;

	strings_free(&given);
	buf_puts(&tables.letters, command->takes_command ? "+:" : ":");
	add_to_tables(&tables, help);
	for (i = 0; i < MAX_OPTION_TABLES; i++)
		add_to_tables(&tables, command->options[i]);
	tables.nr_full_names = tables.names.count;
	for (i = 0; i < tables.nr_full_names; i++)
		add_abbreviations(&tables, tables.names.items[i]);
	add_to_tables(&tables, command->abbreviations);
	vec_push(&tables.names, (struct option){});

	for (optind = 0; !ret;) {
		before = optind ?: 1;
		id = getopt_long(argc, argv, tables.letters.data,
				 tables.names.items, NULL);
		if (id == -1)
			break;
		if (id == 'h') {
			print_help(command);
			ret = OPTIONS_DONE;
		} else if (id == '?') {
			/*
			 * Inside a group such as -abc, optind has not advanced
			 * yet.
			 */
			ret = refuse(command, &tables,
				     optind > before ? argv[optind - 1] : "",
				     optopt);
		} else if (id == ':') {
			ret = fail("%s needs an argument", argv[optind - 1]);
		} else if (id == OPT_VERBOSE) {
			ret = take_log_level(optarg ?: "info");
		} else {
			ret = take(settings, id, optarg);
			if (!ret)
				note_given(spell_option(&tables, id), optarg);
		}
	}
	buf_free(&tables.letters);
	free(tables.names.items);
	strings_free(&tables.abbreviations);
	return ret ?: optind;
}

/*
 * Like read_options(), for a command that takes no other arguments. Returns 0,
 * -1 or OPTIONS_DONE.
 */
int read_only_options(const struct command *command, int argc, char **argv,
		      int (*take)(void *settings, int id, char *argument),
		      void *settings)
{
	int first = read_options(command, argc, argv, take, settings);

	if (first >= 0 && first < argc)
		return fail(
			"%s takes only options, and was given '%s'; see `ringtap %s --help`",
			command->name, argv[first], command->name);
	return first < 0 ? first : 0;
}

/*
 * Like read_options(), but adds the other arguments to @traces. If it is still
 * empty then, it gets the default trace. Returns 0, -1 or OPTIONS_DONE.
 */
int read_options_and_traces(const struct command *command, int argc,
			    char **argv,
			    int (*take)(void *settings, int id, char *argument),
			    void *settings, struct strings *traces)
{
	int at = read_options(command, argc, argv, take, settings);

	if (at < 0)
		return at;
	while (at < argc)
		strings_add(traces, argv[at++]);
	if (!traces->count)
		vec_push(traces, newest_default_trace());
	return 0;
}

int status_of_bad_options(int ret)
{
	return ret == OPTIONS_DONE ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct cli_option control_option_table[] = {
	{ .help = "Options" },
	{ OPT_RECORDING_NAME, "name", "NAME", "the name of the recording" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

/* @name is a const char **, which receives the argument of --name. */
int take_control_option(void *name, int id, char *text)
{
	if (id == 'q') {
		log_set_quiet(true);
		return 0;
	}
	*(const char **)name = text;
	return registry_check_name(text);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>

#include "ftrace/config.h"
#include "ftrace/functions.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"
#include "util/regex.h"

/*
 * Returns the part of @pattern after the function names, such as ":mod:ext4" or
 * ":traceoff". Returns "" if there is no such part.
 */
const char *function_pattern_suffix(const char *pattern)
{
	/*
	 * Skip character classes such as [[:digit:]], whose colons start no
	 * command.
	 */
	for (; *pattern && *pattern != ':'; pattern++)
		if (starts_with(pattern, "[:") && strstr(pattern, ":]"))
			pattern = strstr(pattern, ":]");
	return pattern;
}

/*
 * A pattern with a command, such as "schedule:traceoff", attaches an action to
 * functions and does not select them for tracing. ":mod:" does not count as a
 * command here.
 */
bool function_pattern_has_command(const char *pattern)
{
	const char *suffix = function_pattern_suffix(pattern);

	return *suffix && !starts_with(suffix, MODULE_COMMAND);
}

/* Returns whether any of @patterns selects functions for tracing. */
bool function_patterns_choose(const struct strings *patterns)
{
	char **pattern;

	vec_for_each(pattern, patterns)
		if (!function_pattern_has_command(*pattern))
			return true;
	return false;
}

static char *names_of(const char *pattern)
{
	return xstrndup(pattern, function_pattern_suffix(pattern) - pattern);
}

/*
 * As in trace-cmd, a pattern with any of these characters is a regular
 * expression.
 */
static bool is_regex(const char *pattern)
{
	char *names __autofree = names_of(pattern);

	return !function_pattern_has_command(pattern) &&
	       strpbrk(names, "^$|()[]{}+\\");
}

bool function_pattern_is_glob(const char *pattern)
{
	return !is_regex(pattern) && !strpbrk(pattern, ":! \t\n");
}

static int compile(regex_t *regex, const char *pattern)
{
	char *names __autofree = names_of(pattern);
	char *reason __autofree = regex_compile(regex, names, REGEX_FOR_NAMES);

	return reason ? fail("cannot use '%s' as a regular expression: %s",
			     names, reason) :
			0;
}

/* Reports the errors in @pattern that do not depend on the running kernel. */
int function_pattern_check(const char *pattern)
{
	regex_t regex;

	if (!is_regex(pattern))
		return 0;
	if (compile(&regex, pattern))
		return -1;
	regfree(&regex);
	return 0;
}

/*
 * Appends one word for a function filter file to @words. @module may be NULL.
 */
static void add_word(struct buf *words, const char *names, const char *module)
{
	if (!module)
		buf_printf(words, "%s ", names);
	/*
	 * The kernel would parse a module name such as 9p as a function index.
	 */
	else if (isdigit((u8)*module))
		buf_printf(words, "%s" MODULE_COMMAND "[%c]%s ", names, *module,
			   module + 1);
	else
		buf_printf(words, "%s" MODULE_COMMAND "%s ", names, module);
}

/*
 * Returns whether the function in @line belongs to @module; a NULL @module
 * matches all. @line is "function" or "function [module]", and is truncated
 * after the function.
 */
static bool is_in_module(char *line, const char *module)
{
	char *owner = strstr(line, " [");

	if (owner) {
		*owner = '\0';
		owner += strlen(" [");
		owner[strcspn(owner, "]")] = '\0';
	}
	return !module || (owner && !fnmatch(module, owner, 0));
}

/*
 * The kernel accepts only globs, so add the name of each function that matches.
 */
static int expand_regex(struct buf *words, const char *pattern,
			const char *module)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	regex_t regex;
	char **line;

	if (tracefs_read("available_filter_functions", &text) ||
	    compile(&regex, pattern))
		return -1;
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines)
		if (is_in_module(*line, module) &&
		    !starts_with(*line, INVALID_FUNCTION) &&
		    regex_matches_whole(&regex, *line))
			add_word(words, *line, module);
	strings_free(&lines);
	regfree(&regex);
	if (!words->size)
		return fail(
			"no function matches '%s', which is taken as a regular expression for whole names; `ringtap list -f` shows them",
			pattern);
	return 0;
}

/*
 * Truncating the filter file does not remove a command, so each command gets
 * its own undo step.
 */
static int add_command(struct undo_log *log, const char *path,
		       const char *pattern)
{
	char *removal __autofree = xasprintf("!%s", pattern);
	int err = setting_append(log, path, pattern, removal);

	if (!err)
		return 0;
	return fail(
		"the kernel refuses '%s': %s; check both the function and the command after its colon",
		pattern, strerror(-err));
}

/*
 * The kernel accepts a pattern for any module that is not loaded, so a mistyped
 * name causes no error. Warn about it.
 */
static void check_module(const char *module)
{
	char *state __autofree = xasprintf("/sys/module/%s/initstate", module);

	if (*module && !strpbrk(module, "*?[! ") && access(state, F_OK))
		warning("no module named '%s' is loaded; a pattern for it matches nothing until one is",
			module);
}

/*
 * A pattern that starts with '!' removes functions from the list. Fail if the
 * list is now empty, because ftrace would then trace every function.
 */
static int check_remainder(const char *path)
{
	struct buf list __autobuf = {};

	read_file_at(AT_FDCWD, path, &list);
	if (strstr(buf_text(&list), "all functions enabled"))
		return fail(
			"the patterns with a ! leave no function, and the kernel would then trace all; use -n to leave some out");
	return 0;
}

/*
 * tracefs_function_filter() is not used. It misses the errors of regcomp(), and
 * cannot write set_graph_function.
 */
static int add_functions(int fd, const char *path, const char *pattern)
{
	const char *suffix = function_pattern_suffix(pattern);
	const char *module = *suffix ? suffix + strlen(MODULE_COMMAND) : NULL;
	char *names __autofree = names_of(pattern);
	struct buf words __autobuf = {};
	int err;

	if (!is_regex(pattern))
		add_word(&words, names, module);
	else if (expand_regex(&words, pattern, module))
		return -1;

	err = write_all(fd, words.data, words.size);
	if (err == -EINVAL || err == -ENODEV)
		return fail(
			"no function matches '%s'; `ringtap list -f` shows them",
			pattern);
	if (err)
		return fail_with(err, "cannot write '%s' to %s", pattern, path);
	if (module)
		check_module(module);
	return 0;
}

/*
 * Writes @patterns to the function filter file at @path. A pattern that fails
 * is an error, because an empty list would trace every function. With no
 * patterns the file stays unchanged, unless @leftover is set: then it may hold
 * another program's list, and is cleared.
 *
 * The kernel replaces the list when the file is closed, so a running tracer never
 * sees an empty one.
 */
int functions_set(struct undo_log *log, const char *path,
		  const struct strings *patterns, bool leftover)
{
	bool removes = false;
	int fd __autoclose = -1;
	char **pattern;
	int err;

	if (!patterns->count && !leftover)
		return 0;
	err = setting_remember(log, path);
	fd = err ? -1 : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	if (fd < 0)
		return fail_with(err ?: errno, "cannot write to %s", path);
	vec_for_each(pattern, patterns) {
		if (function_pattern_has_command(*pattern))
			continue;
		if (add_functions(fd, path, *pattern))
			return -1;
		removes |= **pattern == '!';
	}
	close_fd(&fd);

	vec_for_each(pattern, patterns)
		if (function_pattern_has_command(*pattern) &&
		    add_command(log, path, *pattern))
			return -1;
	return removes ? check_remainder(path) : 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>

#include "ftrace/probe_list.h"
#include "ftrace/uprobe_symbol.h"
#include "model/elf_file.h"
#include "util/io.h"
#include "util/log.h"

#define MANGLE_ADVICE "a C++ name must be mangled, as `nm` prints it"

/* A better match has a higher value. */
enum match {
	MATCH_NONE,
	MATCH_OLD_VERSION,
	MATCH_FULL,
};

/* @wanted is NAME, NAME@VERSION or NAME@@VERSION, and so is @name. */
static enum match match_name(const char *wanted, const char *name)
{
	size_t length = strcspn(wanted, "@");

	if (strcspn(name, "@") != length || strncmp(wanted, name, length) != 0)
		return MATCH_NONE;
	wanted += length;
	name += length;
	if (!*wanted)
		return *name && name[1] != '@' ? MATCH_OLD_VERSION : MATCH_FULL;
	return streq(wanted + strspn(wanted, "@"), name + strspn(name, "@")) ?
		       MATCH_FULL :
		       MATCH_NONE;
}

static void explain_missing(const struct elf_functions *functions, int fd,
			    const char *path, const char *symbol)
{
	const char *advice =
		"if the file is stripped, install its debug symbols or give an offset";
	char *name __autofree = xstrndup(symbol, strcspn(symbol, "@"));
	/* In a mangled name, each part follows its length. */
	char *part __autofree = xasprintf("%zu%s", strlen(name), name);
	const struct elf_function *function;

	vec_for_each(function, functions) {
		if (match_name(name, function->name)) {
			log_error(0,
				  "%s defines no function '%s', but has '%s'",
				  path, symbol, function->name);
			return;
		}
		if (starts_with(function->name, "_Z") &&
		    strstr(function->name, part))
			advice = MANGLE_ADVICE;
	}
	if (elf_file_imports(fd, name))
		advice =
			"it takes that from a library, so give the library's path, which `ldd` shows";
	log_error(0, "%s defines no function '%s'; %s", path, symbol, advice);
}

/* Returns the one function that @symbol names, or NULL after logging why not. */
static const struct elf_function *choose_function(
	const struct elf_functions *functions, int fd, const char *path,
	const char *symbol)
{
	const struct elf_function *function, *best = NULL, *other = NULL;
	enum match best_match = MATCH_NONE;

	vec_for_each(function, functions) {
		enum match match = match_name(symbol, function->name);

		if (match > best_match) {
			best_match = match;
			best = function;
			other = NULL;
		} else if (best && match == best_match &&
			   function->offset != best->offset) {
			other = function;
		}
	}
	if (!best)
		explain_missing(functions, fd, path, symbol);
	else if (other)
		log_error(
			0,
			"'%s' is ambiguous in %s, which has one at 0x%llx and one at 0x%llx; give the offset in place of the name",
			symbol, path, best->offset, other->offset);
	else if (best->is_indirect)
		log_error(
			0,
			"'%s' in %s is an IFUNC, which only chooses a function when the file is loaded; probe the function that it chooses",
			symbol, path);
	else
		return best;
	return NULL;
}

static int find_offset(const char *path, const char *symbol, u64 distance,
		       u64 *offset)
{
	const struct elf_function *function;
	struct elf_functions functions = {};
	int fd __autoclose = -1;
	const char *problem = elf_file_open(path, &fd) ?:
				      elf_file_read_functions(fd, &functions);
	int err = -1;

	if (problem)
		return fail("cannot look up '%s' in %s: %s", symbol, path,
			    problem);
	function = choose_function(&functions, fd, path, symbol);
	if (function && function->size && distance >= function->size) {
		log_error(
			0,
			"%s+%llu is past the end of the function, which has %llu bytes",
			symbol, distance, function->size);
	} else if (function) {
		*offset = function->offset + distance;
		err = 0;
	}
	elf_functions_free(&functions);
	return err;
}

/* Splits the "+OFFSET" off @symbol, if it has one. */
static int split_distance(char *symbol, u64 *distance)
{
	char *plus = strchr(symbol, '+'), *end;

	*distance = 0;
	if (!plus)
		return 0;
	errno = 0;
	*distance = strtoull(plus + 1, &end, 0);
	if (!isdigit((u8)plus[1]) || errno || *end || plus == symbol)
		return fail(
			"--uprobe takes SYMBOL or SYMBOL+OFFSET after the path, not '%s'",
			symbol);
	*plus = '\0';
	return 0;
}

/*
 * Returns a copy of @definition with an offset in place of its symbol, or NULL
 * after logging a failure. A path with no slash gets "./", since the kernel
 * needs a slash.
 */
char *uprobe_with_offset(const char *definition)
{
	const char *place = probe_find_place(definition);
	char *path __autofree = NULL, *symbol __autofree = NULL;
	const char *colon, *rest;
	u64 distance, offset;

	/* As in the kernel, the last colon ends the path. */
	colon = memrchr(place, ':', strcspn(place, PROBE_SPACES));
	if (!colon)
		return xstrdup(definition);
	path = xasprintf("%s%.*s",
			 memchr(place, '/', colon - place) ? "" : "./",
			 (int)(colon - place), place);
	/* "%return" or a reference counter in parentheses may follow. */
	rest = colon + strcspn(colon, "%(" PROBE_SPACES);
	if (rest == colon + 1 || isdigit((u8)colon[1]))
		return xasprintf("%.*s%s%s", (int)(place - definition),
				 definition, path, colon);
	if (colon[-1] == ':' && access(path, F_OK)) {
		log_error(0, "cannot look up '%.*s': " MANGLE_ADVICE,
			  (int)(rest - place), place);
		return NULL;
	}

	symbol = xstrndup(colon + 1, rest - colon - 1);
	if (split_distance(symbol, &distance) ||
	    find_offset(path, symbol, distance, &offset))
		return NULL;
	return xasprintf("%.*s%s:0x%llx%s", (int)(place - definition),
			 definition, path, offset, rest);
}

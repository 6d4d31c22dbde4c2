// SPDX-License-Identifier: GPL-2.0-only
/* Defines the user's kprobes and uprobes for the length of a recording. */
#include <errno.h>
#include <fcntl.h>

#include "ftrace/instance.h"
#include "ftrace/probes.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"

/* Each line is like "p:group/name place arguments". */
static void read_probe_names(const char *path, struct strings *names)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	char **line;

	read_file_at(AT_FDCWD, path, &text);
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines) {
		const char *colon = strchr(*line, ':');

		if (colon)
			vec_push(names,
				 xstrndup(colon + 1, strcspn(colon + 1, " ")));
	}
	strings_free(&lines);
}

/* The "group/name" that a definition asks for; NULL if the kernel is to choose. */
static char *wanted_name(const char *definition, const char *kind)
{
	int length = (int)strcspn(definition, " \t");
	const char *colon = memchr(definition, ':', length);

	if (!colon || definition[length - 1] == '/')
		return NULL;
	length -= (int)(++colon - definition);
	if (memchr(colon, '/', length) || memchr(colon, '.', length)) {
		char *name = xstrndup(colon, length);

		name[strcspn(name, "/.")] = '/';
		return name;
	}
	return xasprintf("%ss/%.*s", kind, length, colon);
}

static char *first_new(const struct strings *before,
		       const struct strings *after)
{
	char **name;

	vec_for_each(name, after)
		if (!strings_have(before, *name))
			return xstrdup(*name);
	return NULL;
}

static int add_probe(struct event_request *request, const char *kind,
		     const char *path, const struct strings *before,
		     struct undo_log *log)
{
	const char *definition = request->text + strspn(request->text, " \t");
	char *name __autofree = wanted_name(definition, kind);
	char *removal __autofree = name ? xasprintf("-:%s", name) : NULL;
	char *top_path __autofree = tracefs_path("%s", "");
	const struct instance top = { "", top_path, .log = log };
	struct strings after = {};
	int err;

	if (!*definition || !strchr("pr", *definition) ||
	    strchr(definition, '\n'))
		return fail(
			"--%s takes one definition such as 'p:NAME PLACE [ARGUMENTS]', not '%s'",
			kind, request->text);
	/* The kernel would add to that probe, and removal would take both. */
	if (name && strings_have(before, name))
		return fail(
			"the %s %s exists already; record it with -e %s, or choose another name",
			kind, name, name);

	err = instance_append(&top, strrchr(path, '/') + 1, definition,
			      removal);
	if (err) {
		char *complaint __autofree = instance_complaint(&top, err);

		return fail("the kernel refuses the %s '%s': %s", kind,
			    definition, complaint);
	}

	if (name) {
		request->pattern = xstrdup(name);
		return 0;
	}

	read_probe_names(path, &after);
	request->pattern = first_new(before, &after);
	strings_free(&after);
	if (!request->pattern)
		return fail(
			"the %s '%s' joined one that exists already; give it a name",
			kind, definition);
	removal = xasprintf("-:%s", request->pattern);
	undo_add(log, path, removal, WRITE_APPEND);
	return 0;
}

static int define(struct event_request *request, struct undo_log *log)
{
	const char *kind = request->kind == REQUEST_KPROBE ? "kprobe" :
							     "uprobe";
	char *path __autofree = tracefs_path("%s_events", kind);
	struct strings before = {};
	int err;

	if (access(path, F_OK))
		return fail(
			"this kernel has no %s events (CONFIG_%cPROBE_EVENTS)",
			kind, *kind == 'k' ? 'K' : 'U');

	read_probe_names(path, &before);
	err = add_probe(request, kind, path, &before, log);
	strings_free(&before);
	return err;
}

/* Sets the pattern of each request that is a probe. */
int probes_define(struct event_requests *requests, struct undo_log *log)
{
	struct event_request *request;

	vec_for_each(request, requests)
		if (request->kind != REQUEST_EVENTS && define(request, log))
			return -1;
	return 0;
}

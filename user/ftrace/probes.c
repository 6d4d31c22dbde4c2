// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines and removes the user's kprobes and uprobes. The kernel refuses to
 * remove a probe that is being recorded, so the last ringtap that uses a probe
 * removes it.
 *
 * tracefs_dynevent_create() and tracefs_dynevent_destroy() do not fit. They
 * need a probe that is split into parts and has a name. ringtap passes the
 * user's definition as it is, lets the kernel choose a missing name, and
 * journals the removal as text.
 */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <time.h>

#include "ftrace/instance.h"
#include "ftrace/marks.h"
#include "ftrace/mount.h"
#include "ftrace/probe_list.h"
#include "ftrace/probes.h"
#include "ftrace/uprobe_symbol.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/*
 * A return probe misses calls when more than maxactive are in progress at once.
 * The kernel's default can be as low as 10, and this is its maximum.
 */
#define MAXACTIVE "4096"

/* Here and below, @kind is "kprobe" or "uprobe". */
static void read_probes(const char *kind, struct probe_list *list)
{
	char *file __autofree = xasprintf("%s_events", kind);

	probe_list_read(list, file);
}

static enum mark mark_of_probe(const char *name)
{
	char *path __autofree = tracefs_path("events/%s", name);

	return mark_of(path);
}

static int lock_probe(const char *name, int operation)
{
	char *path __autofree = tracefs_path("events/%s", name);

	return mark_lock_dir(path, operation | LOCK_NB);
}

/*
 * If @log is NULL, removes the probe now. Otherwise only adds its removal to
 * @log.
 */
static int remove_probe(const char *kind, const char *name,
			struct undo_log *log)
{
	char *path __autofree = tracefs_path("%s_events", kind);
	char *removal __autofree = xasprintf("-:%s", name);

	undo_add(log, path, removal, WRITE_APPEND);
	return log ? 0 : setting_write(path, removal, WRITE_APPEND);
}

/*
 * Returns the "group/name" that @definition specifies, or NULL if the kernel
 * will choose the name. The caller frees the result.
 */
static char *wanted_name(const char *definition, const char *kind)
{
	int length = (int)strcspn(definition, PROBE_SPACES);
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

/*
 * Returns a copy of @definition, with MAXACTIVE added if it is a return probe
 * that has no maxactive. The kernel accepts maxactive only after "r", so a "p"
 * probe with "%return" becomes an "r" probe.
 */
static char *with_maxactive(const char *definition)
{
	const char *place = probe_find_place(definition);
	const char *suffix = place + strcspn(place, "%" PROBE_SPACES);

	if (isdigit((u8)definition[1]) ||
	    (*definition != 'r' && !starts_with(suffix, "%return")))
		return xstrdup(definition);
	return xasprintf("r" MAXACTIVE "%s", definition + 1);
}

static char *first_new(const char *kind, const struct probe_list *before)
{
	struct probe_list after __autolist = {};
	const struct listed_probe *probe;

	read_probes(kind, &after);
	vec_for_each(probe, &after)
		if (!probe_list_find_form(before, probe->name))
			return xstrdup(probe->name);
	return NULL;
}

/*
 * Creates a probe and adds its removal to @log. Returns the probe's name, which
 * the caller frees, or NULL after logging a failure.
 */
static char *create(const char *kind, const char *definition,
		    const struct probe_list *before, struct undo_log *log)
{
	char *file __autofree = xasprintf("%s_events", kind);
	const struct instance *top = top_instance();
	char *name = wanted_name(definition, kind);
	int err;

	if (name)
		remove_probe(kind, name, log);
	err = instance_append(top, file, definition, NULL);
	if (err) {
		char *reason __autofree = instance_explain_error(top, err);

		log_error(0, "the kernel refuses the %s '%s': %s", kind,
			  definition, reason);
		if (name)
			undo_cancel_last(log);
		free(name);
		return NULL;
	}
	if (name)
		return name;

	name = first_new(kind, before);
	if (name)
		remove_probe(kind, name, log);
	else
		log_error(
			0,
			"the %s '%s' was appended to an existing probe; give it a name",
			kind, definition);
	return name;
}

/*
 * Locks and marks a probe that create() has just made, and returns the lock's
 * file descriptor. The mark replaces the undo step, because other recordings
 * may now share the probe.
 */
static int mark_new(const char *name, struct undo_log *log)
{
	int fd = lock_probe(name, LOCK_SH);

	if (fd >= 0 && !mark_set(fd, MARK_TEMPORARY))
		undo_cancel_last(log);
	return fd;
}

/*
 * Returns the &listed_probe.form of @definition, or NULL on failure. The kernel
 * normalizes a definition, so the only way to find the form is to create a
 * temporary probe and read it back.
 */
static char *find_kernel_form(const char *kind, const char *definition,
			      struct undo_log *log)
{
	char *name __autofree = xasprintf("ringtap/trial_%llu",
					  clock_ns(CLOCK_REALTIME));
	char *trial __autofree = probe_with_name(definition, name);
	char *made __autofree = create(kind, trial, NULL, log);
	int fd __autoclose = made ? mark_new(name, log) : -1;
	struct probe_list list __autolist = {};

	if (!made)
		return NULL;
	read_probes(kind, &list);
	remove_probe(kind, name, NULL);
	return xstrdup(probe_list_find_form(&list, name) ?: "");
}

/*
 * Returns a glob that matches the name that the kernel will give to
 * @definition.
 */
static char *name_pattern(const char *definition, const char *kind)
{
	size_t colon = strcspn(definition, ":" PROBE_SPACES);
	const char *group = definition + colon + 1;
	char *name = wanted_name(definition, kind);

	if (name)
		return name;
	if (definition[colon] != ':')
		return xasprintf("%ss/[pr]_*", kind);
	return xasprintf("%.*s[pr]_*", (int)strcspn(group, PROBE_SPACES),
			 group);
}

/*
 * If a ringtap has already created a probe with the same definition, sets
 * @identical to that probe's name.
 */
static int find_identical(const char *kind, const char *definition,
			  const struct probe_list *list, struct undo_log *log,
			  char **identical)
{
	char *pattern __autofree = name_pattern(definition, kind);
	const struct listed_probe *probe;
	char *form __autofree = NULL;

	vec_for_each(probe, list) {
		if (fnmatch(pattern, probe->name, 0) ||
		    mark_of_probe(probe->name) == MARK_NONE)
			continue;
		form = form ?: find_kernel_form(kind, definition, log);
		if (!form)
			return -1;
		if (streq(form, probe->form)) {
			*identical = xstrdup(probe->name);
			break;
		}
	}
	return 0;
}

static int add_probe(struct probes *probes, const char *kind,
		     const char *definition, char **name)
{
	char *wanted __autofree = wanted_name(definition, kind);
	struct probe_list before __autolist = {};
	int lock_fd __autoclose = marks_lock();

	read_probes(kind, &before);
	if (find_identical(kind, definition, &before, &probes->log, name))
		return -1;
	if (*name) {
		vec_push(&probes->lock_fds, lock_probe(*name, LOCK_SH));
		return 0;
	}
	/*
	 * The kernel would append the definition to the existing probe, and
	 * removing that name later would remove both.
	 */
	if (wanted && probe_list_find_form(&before, wanted))
		return fail(
			"the %s %s exists already; record it with -e %s, or choose another name",
			kind, wanted, wanted);

	*name = create(kind, definition, &before, &probes->log);
	if (!*name)
		return -1;
	vec_push(&probes->lock_fds, mark_new(*name, &probes->log));
	return 0;
}

/* A bare place such as "prog:main" can also begin with "p" or "r". */
static bool is_definition(const char *text, bool is_kprobe)
{
	const char *place = probe_find_place(text);

	return *place && strchr("pr", *text) && !strchr(text, '\n') &&
	       (is_kprobe || memchr(place, ':', strcspn(place, PROBE_SPACES)));
}

/* On newer kernels, a new event gets its owner and group only from the mount options. */
static int check_readable(const char *name)
{
	char *path __autofree = tracefs_path("events/%s/format", name);

	if (eaccess(path, R_OK) && errno == EACCES)
		return fail(
			"this user cannot read %s; use sudo, or have root run `mount -o remount,gid=GROUP %s` for a GROUP that you are in",
			path, tracefs_mount_point());
	return 0;
}

static int define(struct probes *probes, struct event_request *request)
{
	bool is_kprobe = request->kind == REQUEST_KPROBE;
	const char *kind = is_kprobe ? "kprobe" : "uprobe";
	const char *text = request->text + strspn(request->text, PROBE_SPACES);
	char *file __autofree = xasprintf("%s_events", kind);
	char *definition __autofree = NULL;

	if (!instance_has(top_instance(), file))
		return fail(
			"this kernel has no %s events (CONFIG_%cPROBE_EVENTS)",
			kind, is_kprobe ? 'K' : 'U');
	if (!is_definition(text, is_kprobe))
		return fail(
			"--%s takes one definition such as 'p:NAME %s [ARGUMENTS]', not '%s'",
			kind, is_kprobe ? "PLACE" : "PATH:SYMBOL",
			request->text);

	definition = is_kprobe ? with_maxactive(text) :
				 uprobe_with_offset(text);
	if (!definition)
		return -1;
	return add_probe(probes, kind, definition, &request->pattern) ?:
		       check_readable(request->pattern);
}

/*
 * Creates the requested probes, and sets each request's pattern to the name of
 * its probe. Call probes_close() even after a failure.
 */
int probes_define(struct probes *probes, struct event_requests *requests)
{
	struct event_request *request;

	vec_for_each(request, requests)
		if (request->kind != REQUEST_EVENTS && define(probes, request))
			return -1;
	return 0;
}

static unsigned int remove_unused(const char *kind, bool kept_too)
{
	struct probe_list list __autolist = {};
	const struct listed_probe *probe;
	unsigned int count = 0;

	read_probes(kind, &list);
	vec_for_each(probe, &list) {
		enum mark mark = mark_of_probe(probe->name);
		int fd __autoclose = -1;

		if (mark == MARK_NONE || (mark == MARK_KEPT && !kept_too))
			continue;
		fd = lock_probe(probe->name, LOCK_EX);
		count += fd >= 0 && !remove_probe(kind, probe->name, NULL);
	}
	return count;
}

/*
 * Removes ringtap's probes that nobody uses, and returns their number. The
 * caller must hold marks_lock().
 */
unsigned int probes_remove_unused(bool kept_too)
{
	return remove_unused("kprobe", kept_too) +
	       remove_unused("uprobe", kept_too);
}

static bool has_marked(const char *kind)
{
	struct probe_list list __autolist = {};
	const struct listed_probe *probe;

	read_probes(kind, &list);
	vec_for_each(probe, &list)
		if (mark_of_probe(probe->name) != MARK_NONE)
			return true;
	return false;
}

/*
 * Lets go of all but the first @nr_kept probes, and removes those that nobody
 * uses now.
 */
void probes_release(struct probes *probes, size_t nr_kept)
{
	int lock_fd __autoclose = -1;

	while (probes->lock_fds.count > nr_kept)
		close_fd(&probes->lock_fds.items[--probes->lock_fds.count]);
	/*
	 * A stopped ringtap may hold the lock, so take it only if a probe has a
	 * mark.
	 */
	if (!has_marked("kprobe") && !has_marked("uprobe"))
		return;
	lock_fd = marks_lock();
	probes_remove_unused(false);
}

/*
 * This also removes the probes of earlier recordings that only this recording
 * was still using.
 */
void probes_close(struct probes *probes, bool keep)
{
	int *fd;

	vec_for_each(fd, &probes->lock_fds)
		if (keep)
			mark_set(*fd, MARK_KEPT);
	if (keep)
		undo_forget(&probes->log);
	undo_all(&probes->log);
	probes_release(probes, 0);
	free(probes->lock_fds.items);
}

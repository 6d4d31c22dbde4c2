// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/hooks.h"
#include "ftrace/select.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"

/* Lists the functions whose hooks are in use. */
#define HOOKED_FILE "enabled_functions"

/* A claim is a lock on this byte of that file. */
enum claim {
	CLAIM_OFF,
	CLAIM_ON,
};

static int open_hooked(void)
{
	char *path __autofree = tracefs_path(HOOKED_FILE);

	return open(path, O_RDONLY | O_CLOEXEC);
}

static void make_claim(struct hooks *hooks, enum claim claim)
{
	struct flock range = { .l_type = F_RDLCK,
			       .l_start = claim,
			       .l_len = 1 };

	hooks->claim_fd = open_hooked();
	fcntl(hooks->claim_fd, F_OFD_SETLK, &range);
}

static bool is_claimed(enum claim claim)
{
	struct flock range = { .l_type = F_WRLCK,
			       .l_start = claim,
			       .l_len = 1 };
	int fd __autoclose = open_hooked();

	return !fcntl(fd, F_OFD_GETLK, &range) && range.l_type != F_UNLCK;
}

static bool are_in_use(void)
{
	int fd __autoclose = open_hooked();
	char first;

	return is_claimed(CLAIM_ON) || read(fd, &first, 1) > 0;
}

static bool switch_is(const char *wanted)
{
	struct buf value __autobuf = {};

	return !setting_read(HOOKS_SWITCH, &value) && streq(value.data, wanted);
}

/* Adds "group:name" for each line that starts with one of @types. */
static void add_probes(const char *file, const char *types,
		       struct strings *probes)
{
	char *path __autofree = tracefs_path("%s", file);
	struct buf text __autobuf = {};
	struct strings heads = {};
	char **head;

	setting_read(path, &text);
	strings_split(&heads, buf_text(&text), "\n");
	vec_for_each(head, &heads) {
		char *colon = strchr(*head, ':'), *slash = strchr(*head, '/');

		if (!strchr(types, **head) || !colon || !slash)
			continue;
		*slash = ':';
		strings_add(probes, colon + 1);
	}
	strings_free(&heads);
}

/* Whether the recording has a kprobe or an fprobe, its own or somebody else's. */
static bool has_probe(const struct instance *instance,
		      const struct ftrace_config *config)
{
	struct strings probes = {}, enabled = {};
	struct ftrace_config named = *config;
	struct selection selection = {};
	bool found;
	char **probe;

	add_probes("kprobe_events", "pr", &probes);
	add_probes("dynamic_events", "f", &probes);
	named.all_formats = false;
	select_events(&named, &probes, &selection);
	found = selection.count;
	if (probes.count && !instance->is_new)
		instance_read_enabled(instance, &enabled);
	vec_for_each(probe, &probes)
		found |= strings_have(&enabled, *probe);

	selection_free(&selection);
	strings_free(&enabled);
	strings_free(&probes);
	return found;
}

static int turn_on(struct hooks *hooks)
{
	int err;

	make_claim(hooks, CLAIM_ON);
	if (switch_is("0") && is_claimed(CLAIM_OFF))
		return fail(
			"kprobes and function tracers record nothing while another ringtap's -D keeps kernel.ftrace_enabled at 0; end that recording first");
	err = switch_is("0") ? setting_change(&hooks->log, HOOKS_SWITCH, "1") :
			       0;
	if (err)
		return fail_with(err, "cannot set kernel.ftrace_enabled to 1");
	hooks->are_needed = true;
	return 0;
}

static void warn_of_only_d(const char *cause)
{
	warning("%s, so -D does only what -d does", cause);
}

static int turn_off(struct hooks *hooks)
{
	int err;

	if (!switch_is("1"))
		return 0;
	make_claim(hooks, CLAIM_OFF);
	if (are_in_use()) {
		warn_of_only_d("others are using kprobes or function tracing");
		close_fd(&hooks->claim_fd);
		return 0;
	}
	err = setting_change(&hooks->log, HOOKS_SWITCH, "0");
	if (err == -EOPNOTSUPP)
		warn_of_only_d(
			"this kernel cannot stop function tracing for everyone");
	else if (err)
		return fail_with(err, "cannot set kernel.ftrace_enabled to 0");
	return 0;
}

/* Comes after the probes are defined, and before any event is enabled. */
int hooks_set(struct hooks *hooks, const struct instance *instance,
	      const struct ftrace_config *config)
{
	if (has_probe(instance, config)) {
		if (config->no_ftrace_at_all)
			warn_of_only_d("kprobes need kernel.ftrace_enabled");
		return turn_on(hooks);
	}
	if (config->no_ftrace_at_all)
		return turn_off(hooks);
	if (config->functions.count ||
	    (config->tracer && starts_with(config->tracer, "function")))
		return turn_on(hooks);
	return 0;
}

/* Whether another program has turned them off, so that events are lost. */
bool hooks_are_missing(const struct hooks *hooks)
{
	return hooks->are_needed && switch_is("0");
}

/* Comes before any event is disabled, which is safe only with the hooks on. */
void hooks_bring_back(struct hooks *hooks)
{
	if (hooks_are_missing(hooks))
		setting_change(&hooks->log, HOOKS_SWITCH, "1");
}

void hooks_close(struct hooks *hooks, bool keep)
{
	if (hooks->are_needed)
		close_fd(&hooks->claim_fd);
	if (keep)
		undo_forget(&hooks->log);
	undo_all(&hooks->log);
	close_fd(&hooks->claim_fd);
}

/* Undoes a change of the switch. Returns a negative errno. */
int hooks_put_back(const char *value)
{
	if (streq(value, "1") || !are_in_use())
		return setting_write(HOOKS_SWITCH, value, WRITE_REPLACE);
	warning("kernel.ftrace_enabled stays at 1, as others are now using kprobes or function tracing");
	return 0;
}

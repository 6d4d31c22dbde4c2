// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/ftrace_enabled.h"
#include "ftrace/hooks.h"
#include "ftrace/probe_list.h"
#include "ftrace/select.h"
#include "util/io.h"
#include "util/log.h"

/* Adds "group:name" to @entries for each probe whose type is one of @types. */
static void add_probes(const char *file, const char *types,
		       struct strings *entries)
{
	struct probe_list list __autolist = {};
	struct listed_probe *probe;

	probe_list_read(&list, file);
	vec_for_each(probe, &list) {
		char *slash = strchr(probe->name, '/');

		if (!slash || !strchr(types, probe->type))
			continue;
		*slash = ':';
		strings_add(entries, probe->name);
	}
}

/*
 * Returns whether the recording includes a kprobe or an fprobe, no matter who
 * defined the probe.
 */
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

	hooks->claim_fd = ftrace_enabled_claim(CLAIM_ON);
	if (setting_is(FTRACE_ENABLED_PATH, "0") &&
	    ftrace_enabled_is_claimed(CLAIM_OFF))
		return fail(
			"kprobes and function tracers record nothing while another ringtap's -D keeps kernel.ftrace_enabled at 0; end that recording first");
	err = setting_is(FTRACE_ENABLED_PATH, "0") ?
		      setting_change(&hooks->log, FTRACE_ENABLED_PATH, "1") :
		      0;
	if (err)
		return fail_with(err, "cannot set kernel.ftrace_enabled to 1");
	hooks->are_needed = true;
	return 0;
}

static void warn_cannot_disable(const char *cause)
{
	warning("%s, so -D does only what -d does", cause);
}

static int turn_off(struct hooks *hooks)
{
	int err;

	if (!setting_is(FTRACE_ENABLED_PATH, "1"))
		return 0;
	hooks->claim_fd = ftrace_enabled_claim(CLAIM_OFF);
	if (ftrace_enabled_is_needed()) {
		warn_cannot_disable(
			"others are using kprobes or function tracing");
		close_fd(&hooks->claim_fd);
		return 0;
	}
	err = setting_change(&hooks->log, FTRACE_ENABLED_PATH, "0");
	if (err == -EOPNOTSUPP)
		warn_cannot_disable(
			"this kernel cannot stop function tracing for everyone");
	else if (err == -EACCES)
		warn_cannot_disable("only root can set kernel.ftrace_enabled");
	else if (err)
		return fail_with(err, "cannot set kernel.ftrace_enabled to 0");
	return 0;
}

/*
 * Sets kernel.ftrace_enabled to the value that the recording needs. Call this
 * after defining the probes, and before enabling any event.
 */
int hooks_set(struct hooks *hooks, const struct instance *instance,
	      const struct ftrace_config *config)
{
	if (has_probe(instance, config)) {
		if (config->no_ftrace_at_all)
			warn_cannot_disable(
				"kprobes need kernel.ftrace_enabled");
		return turn_on(hooks);
	}
	if (config->no_ftrace_at_all)
		return turn_off(hooks);
	if (config->functions.count ||
	    (config->tracer && starts_with(config->tracer, "function")))
		return turn_on(hooks);
	return 0;
}

/* Like hooks_set(), for a running recording to which @config adds events. */
int hooks_extend(struct hooks *hooks, const struct instance *instance,
		 const struct ftrace_config *config)
{
	if (hooks->are_needed || !has_probe(instance, config))
		return 0;
	if (hooks->claim_fd >= 0)
		return fail(
			"kprobes record nothing while the recording's -D keeps kernel.ftrace_enabled at 0");
	return turn_on(hooks);
}

/*
 * Returns whether another program has set kernel.ftrace_enabled to 0 while this
 * recording needs 1. Events are lost in that state.
 */
bool hooks_are_missing(const struct hooks *hooks)
{
	return hooks->are_needed && setting_is(FTRACE_ENABLED_PATH, "0");
}

/*
 * Call this before disabling any event: disabling a kprobe is safe only while
 * kernel.ftrace_enabled is 1.
 */
void hooks_reenable(struct hooks *hooks)
{
	if (hooks_are_missing(hooks))
		setting_change(&hooks->log, FTRACE_ENABLED_PATH, "1");
}

void hooks_close(struct hooks *hooks, bool keep)
{
	/* This recording's own CLAIM_ON would prevent restoring 0. */
	if (hooks->are_needed)
		close_fd(&hooks->claim_fd);
	if (keep)
		undo_forget(&hooks->log);
	undo_all(&hooks->log);
	close_fd(&hooks->claim_fd);
}

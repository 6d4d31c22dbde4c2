// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "ftrace/instance_settings.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "util/log.h"
#include "util/units.h"

/*
 * Returns the path of the file for @option, or NULL if there is no such option.
 * Sets @on to false if @option is the "no" form. tracefs_option_id() is not
 * used, because it knows only a fixed list of options.
 */
static char *find_option(const struct instance *instance, const char *option,
			 bool *on)
{
	const char *names[] = { option, starts_with(option, "no") ?
						option + strlen("no") :
						"" };
	size_t i;

	for (i = 0;
	     i < ARRAY_SIZE(names) && *names[i] && !strpbrk(option, "/.");
	     i++) {
		char *file __autofree = xasprintf("options/%s", names[i]);
		char *path = instance_has(instance, file) ?
				     instance_path(instance, file) :
				     tracefs_path("%s", file);

		*on = !i;
		if (!access(path, F_OK))
			return path;
		free(path);
	}
	return NULL;
}

int instance_check_options(const struct instance *instance,
			   const struct ftrace_config *config)
{
	char **option;
	bool on;

	vec_for_each(option, &config->options) {
		char *path __autofree = find_option(instance, *option, &on);

		if (!path)
			return fail(
				"ftrace has no option '%s'; `ringtap list -o` shows them",
				*option);
	}
	return 0;
}

int instance_set_options(const struct instance *instance,
			 const struct ftrace_config *config)
{
	char **option;
	bool on;

	vec_for_each(option, &config->options) {
		char *path __autofree = find_option(instance, *option, &on);
		/*
		 * Log the change even in a new instance, because all instances
		 * share a tracer's options.
		 */
		int err = path ? setting_change(instance->log, path,
						on ? "1" : "0") :
				 -ENOENT;

		if (err)
			return fail_with(err, "cannot set the ftrace option %s",
					 *option);
	}
	return 0;
}

int instance_set_cpus(const struct instance *instance, struct cpus *cpus)
{
	struct buf mask __autobuf = {};
	struct cpus possible;

	if (cpus_read(&possible, "possible"))
		return -1;
	cpus_intersect(cpus, &possible);
	if (!cpus_count(cpus))
		return fail("-M selects none of this machine's %u CPUs",
			    cpus_count(&possible));
	cpus_print_mask(cpus, &mask);
	return instance_set(instance, "tracing_cpumask", mask.data);
}

/*
 * Adds each CPU's ring size to the undo log. The instance's own buffer_size_kb
 * is not enough, because it reads "X" if the sizes differ.
 */
void instance_remember_sizes(const struct instance *instance)
{
	struct buf size __autobuf = {};
	struct cpus possible;
	u32 cpu;

	if (instance->is_new || cpus_read(&possible, "possible"))
		return;
	for_each_cpu(cpu, &possible) {
		char *path __autofree = xasprintf(
			"%s/per_cpu/cpu%u/buffer_size_kb", instance->path, cpu);

		if (!setting_read(path, &size) && !streq(size.data, "0"))
			undo_add(instance->log, path, size.data, WRITE_REPLACE);
	}
}

/* @size is for each CPU. To undo this, call instance_remember_sizes() first. */
int instance_set_size(const struct instance *instance, u64 size)
{
	char *path __autofree = instance_path(instance, "buffer_size_kb");
	char *kib __autofree = xasprintf("%llu", round_up(size, KIB) / KIB);
	int err = setting_write(path, kib, WRITE_REPLACE);

	if (err == -ENOMEM)
		return fail(
			"there is not enough memory for a buffer of %s on each CPU; lower -b",
			format_size(size).text);
	return err ? fail_with(err, "cannot write '%s' to %s", kib, path) : 0;
}

/* @file is set_event_pid or set_ftrace_pid. */
int instance_set_pids(const struct instance *instance, const char *file,
		      const struct pids *pids)
{
	struct buf list __autobuf = {};
	const int *pid;

	if (!in_initial_pid_namespace())
		return fail(
			"-F and -P do not work inside a pid namespace, as ftrace knows only the host's pids");
	/* Linux 5.10 rejects a space after the last pid. */
	vec_for_each(pid, pids)
		buf_printf(&list, "%s%d", list.size ? " " : "", *pid);
	return instance_set(instance, file, list.data);
}

int set_cmdlines_size(struct undo_log *log, u64 count)
{
	char *path __autofree = tracefs_path("saved_cmdlines_size");
	char *size __autofree = xasprintf("%llu", count);
	int err = setting_change(log, path, size);

	return err ? fail_with(err, "cannot set --cmdlines-size %s", size) : 0;
}

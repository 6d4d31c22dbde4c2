// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap doctor`: reports what prevents recording, and how to fix it. */
#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/device.h"
#include "capture/lane_query.h"
#include "capture/mapping_lines.h"
#include "cmd/command.h"
#include "ftrace/kallsyms.h"
#include "ftrace/mount.h"
#include "ftrace/permission.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/ring_causes.h"
#include "schema/pattern.h"
#include "util/io.h"
#include "util/log.h"
#include "util/run_dir.h"
#include "util/user.h"

/* With more events than this, a message has a count per system, not names. */
#define MAX_NAMES 24

enum verdict {
	VERDICT_OK,
	/* Recording works, but a feature is missing or it is slower. */
	VERDICT_LIMIT,
	VERDICT_FAIL,
};

static const struct kernel_option {
	const char *name;
	const char *purpose;
	enum verdict if_missing;
} kernel_options[] = {
	{ "EVENT_TRACING", "any recording", VERDICT_FAIL },
	{ "MODULES", "the module", VERDICT_LIMIT },
	{ "RELAY", "the module", VERDICT_LIMIT },
	{ "FTRACE_SYSCALLS", "-e syscalls", VERDICT_LIMIT },
	{ "FUNCTION_TRACER", "-p function", VERDICT_LIMIT },
	{ "FUNCTION_GRAPH_TRACER", "-p function_graph", VERDICT_LIMIT },
	{ "DYNAMIC_FTRACE", "-l, -n and -g", VERDICT_LIMIT },
	{ "KPROBE_EVENTS", "--kprobe", VERDICT_LIMIT },
	{ "UPROBE_EVENTS", "--uprobe", VERDICT_LIMIT },
	{ "KALLSYMS", "the names of functions", VERDICT_LIMIT },
	{ "SCHED_TRACER", "-p wakeup", VERDICT_LIMIT },
	{ "IRQSOFF_TRACER", "-p irqsoff", VERDICT_LIMIT },
	{ "OSNOISE_TRACER", "-p osnoise", VERDICT_LIMIT },
	{ "TIMERLAT_TRACER", "-p timerlat", VERDICT_LIMIT },
};

struct doctor {
	struct utsname names;
	bool has_module;
	enum verdict worst;
};

static void report(struct doctor *doctor, enum verdict verdict,
		   const char *subject, const char *finding, const char *fix)
{
	static const char *const words[] = { "ok", "limit", "FAIL" };

	printf("%-6s%s: %s\n", words[verdict], subject, finding);
	if (verdict != VERDICT_OK)
		printf("%-6sfix: %s\n", "", fix);
	if (verdict > doctor->worst)
		doctor->worst = verdict;
}

/* Reports a user who cannot write to a new instance. */
static void check_existing_instances(struct doctor *doctor, const char *top)
{
	char *unwritable __autofree = find_unwritable_setting(top);
	char *name __autofree = user_name(geteuid());
	struct strings usable = {};
	struct buf finding __autobuf = {};
	char *fix __autofree = NULL;
	char **instance;

	if (unwritable) {
		buf_printf(&finding, "this user cannot write to %s",
			   unwritable);
		list_writable_instances(&usable);
		fix = permission_fix(top);
	} else {
		buf_puts(
			&finding,
			"this user can record in the top instance, one recording at a time, and without snapshot triggers");
		fix = xasprintf(
			"for private instances, have root run `chown %s %s/instances`",
			name, top);
	}
	vec_for_each(instance, &usable)
		buf_printf(&finding, "%s -B %s",
			   instance == usable.items ? ", but can record with" :
						      " or",
			   *instance);
	report(doctor,
	       unwritable && !usable.count ? VERDICT_FAIL : VERDICT_LIMIT,
	       "privilege", finding.data, fix);
	strings_free(&usable);
}

static void check_run_dir(struct doctor *doctor)
{
	int fd __autoclose = run_dir_lock(true);
	char *cause __autofree = fd < 0 ? run_dir_explain(fd) : NULL;

	report(doctor, cause ? VERDICT_LIMIT : VERDICT_OK, "runtime folder",
	       cause ?: run_dir(),
	       "background recordings and the journal need that folder");
}

/* Reports what else the kernel withholds from a user other than root. */
static void check_user_limits(struct doctor *doctor)
{
	struct buf symbols __autobuf = {};
	struct perf_rings rings;

	check_run_dir(doctor);
	if (!kallsyms_try_read(&symbols))
		report(doctor, VERDICT_LIMIT, "symbols",
		       "hidden, so kernel addresses have no names",
		       KALLSYMS_FIX);
	if (mapping_rings_open(&rings, CLOCK_MONOTONIC))
		report(doctor, VERDICT_LIMIT, "perf events",
		       "not allowed on all CPUs, and --user-stacks needs them",
		       MAPPING_RINGS_FIX);
	perf_rings_close(&rings);
	if (user_lacks_real_time())
		report(doctor, VERDICT_LIMIT, "real-time priority",
		       "not allowed, so a busy machine loses events sooner",
		       "have root set rtprio in /etc/security/limits.conf, or record with a larger -b");
}

static void check_privilege(struct doctor *doctor)
{
	const char *top = tracefs_mount_point();

	if (!geteuid()) {
		report(doctor, VERDICT_OK, "privilege", "root", NULL);
		return;
	}
	if (!top || !may_read_tracefs()) {
		report(doctor, VERDICT_FAIL, "privilege",
		       "this user cannot read tracefs",
		       "run ringtap with sudo, or have root run `mount -o remount,gid=GROUP,mode=750 /sys/kernel/tracing; chmod -R g+w /sys/kernel/tracing` for a GROUP that you are in");
		return;
	}
	if (may_make_instances())
		report(doctor, VERDICT_OK, "privilege",
		       "this user can record in private instances", NULL);
	else
		check_existing_instances(doctor, top);
	check_user_limits(doctor);
}

static void check_tracefs(struct doctor *doctor)
{
	const char *path = tracefs_mount_point();

	if (path)
		report(doctor, VERDICT_OK, "tracefs", path, NULL);
	else
		report(doctor, VERDICT_FAIL, "tracefs", "not mounted",
		       "sudo mount -t tracefs tracefs /sys/kernel/tracing");
}

static void check_lockdown(struct doctor *doctor)
{
	const char *level = lockdown_level();

	if (streq(level, "confidentiality"))
		report(doctor, VERDICT_FAIL, "lockdown",
		       "confidentiality, which forbids all tracing",
		       "boot with lockdown=integrity or without lockdown");
	else
		report(doctor, VERDICT_OK, "lockdown", level, NULL);
}

/* The module serves a user who has the rights for at least one instance. */
static void check_rights_for_module(struct device *device)
{
	struct lane_query query;

	lane_query_open(&query);
	if (query.fd < 0)
		device_check_instance(device, top_instance());
	lane_query_close(&query);
}

static void check_module(struct doctor *doctor)
{
	const char *state = "loaded";
	struct device device;

	device_open(&device);
	if (!device.problem && device_is_restricted(device.fd) &&
	    tracefs_mount_point())
		check_rights_for_module(&device);
	doctor->has_module = !device.problem;
	if (doctor->has_module && device_is_restricted(device.fd))
		state = "open to this user, without cgroups, namespaces and the markers of other instances";
	report(doctor,
	       !device.problem			  ? VERDICT_OK :
	       device.problem == DEVICE_OTHER_ABI ? VERDICT_FAIL :
						    VERDICT_LIMIT,
	       "module", device.cause ?: state, device.fix);
	device_close(&device);
}

/*
 * Returns how many of @events can use the direct lane. The others are added to
 * @causes.
 */
static size_t query_lanes(const struct strings *events,
			  struct ring_causes *causes)
{
	struct lane_query query;
	size_t nr_direct = 0;
	char **entry;
	int refusal;

	lane_query_open(&query);
	vec_for_each(entry, events) {
		char *system __autofree = NULL;
		const char *name = entry_split(*entry, &system);

		refusal = name ? lane_query_ask(&query, system, name) : -ENOENT;
		nr_direct += !refusal;
		/* The event's module may have just been unloaded. */
		if (refusal && refusal != -ENOENT)
			ring_causes_add(causes, ring_cause_of_refusal(refusal),
					xstrdup(*entry));
	}
	refusal = lane_query_ask(&query, "ftrace", "function");
	if (refusal && tracer_is_available("function"))
		ring_causes_add(causes, ring_cause_of_refusal(refusal),
				xstrdup("the function tracer"));
	lane_query_close(&query);
	return nr_direct;
}

static void report_ring_cause(struct doctor *doctor,
			      const struct ring_cause *cause, bool is_only)
{
	char *finding __autofree =
		is_only	   ? xasprintf("every event, as %s", cause->text) :
		cause->fix ? ring_cause_describe(cause, MAX_NAMES) :
			     xasprintf("%zu events, as %s", cause->events.count,
				       cause->text);

	report(doctor, cause->fix ? VERDICT_LIMIT : VERDICT_OK, "ring lane",
	       finding, cause->fix);
}

static void check_lanes(struct doctor *doctor)
{
	struct ring_causes causes = {};
	const struct ring_cause *cause;
	struct strings events = {};
	char *finding __autofree = NULL;
	size_t nr_direct;

	if (!doctor->has_module || !tracefs_mount_point() ||
	    tracefs_list_events(&events))
		return;
	nr_direct = query_lanes(&events, &causes);
	finding = xasprintf("%zu of %zu events", nr_direct, events.count);
	if (nr_direct)
		report(doctor, VERDICT_OK, "direct lane", finding, NULL);
	vec_for_each(cause, &causes)
		report_ring_cause(doctor, cause,
				  !nr_direct && causes.count == 1);
	ring_causes_free(&causes);
	strings_free(&events);
}

static void check_headers(struct doctor *doctor)
{
	char *makefile __autofree = xasprintf("/lib/modules/%s/build/Makefile",
					      doctor->names.release);
	char *fix __autofree = xasprintf("sudo apt install linux-headers-%s",
					 doctor->names.release);

	if (!access(makefile, F_OK))
		report(doctor, VERDICT_OK, "headers", "installed", NULL);
	else if (doctor->has_module || !access(RINGTAP_DEVICE, F_OK))
		report(doctor, VERDICT_OK, "headers",
		       "not installed, and only needed to build the module",
		       NULL);
	else
		report(doctor, VERDICT_LIMIT, "headers",
		       "not installed, so the module cannot be built", fix);
}

/* gzopen() also reads files that are not compressed. */
static bool read_config(const char *release, struct buf *config)
{
	char *boot __autofree = xasprintf("/boot/config-%s", release);
	char *build __autofree = xasprintf("/lib/modules/%s/build/.config",
					   release);
	gzFile file = gzopen("/proc/config.gz", "re") ?:
			      gzopen(boot, "re")      ?:
							gzopen(build, "re");
	int size;

	if (!file)
		return false;
	buf_puts(config, "\n");
	while ((size = gzread(file, buf_reserve(config, 64 * KIB), 64 * KIB)) >
	       0)
		buf_resize(config, config->size + size);
	gzclose(file);
	return true;
}

static void check_kernel_options(struct doctor *doctor)
{
	struct buf config __autobuf = {};
	size_t nr_missing = 0, i;

	if (!read_config(doctor->names.release, &config)) {
		report(doctor, VERDICT_LIMIT, "kernel options",
		       "the kernel's configuration cannot be found",
		       "copy it to /boot/config-$(uname -r), or build with CONFIG_IKCONFIG_PROC=y");
		return;
	}
	for (i = 0; i < ARRAY_SIZE(kernel_options); i++) {
		const struct kernel_option *option = &kernel_options[i];
		char *line __autofree = xasprintf("\nCONFIG_%s=y",
						  option->name);
		char *finding __autofree =
			xasprintf("CONFIG_%s is off, and %s needs it",
				  option->name, option->purpose);
		char *fix __autofree = xasprintf("use a kernel built with %s",
						 line + 1);

		if (!strstr(config.data, line)) {
			report(doctor, option->if_missing, "kernel option",
			       finding, fix);
			nr_missing++;
		}
	}
	if (!nr_missing)
		report(doctor, VERDICT_OK, "kernel options", "all there", NULL);
}

static int run(const struct command *command, int argc, char **argv)
{
	static const char *const conclusions[] = {
		"Everything works.",
		"ringtap can record, within the limits above.",
		"ringtap cannot record until each FAIL is fixed.",
	};
	int first = read_options(command, argc, argv, NULL, NULL);
	struct doctor doctor = {};

	if (first >= 0 && first < argc)
		first = fail("doctor takes no arguments");
	if (first < 0)
		return status_of_bad_options(first);

	uname(&doctor.names);
	check_privilege(&doctor);
	check_tracefs(&doctor);
	check_lockdown(&doctor);
	check_module(&doctor);
	check_lanes(&doctor);
	check_headers(&doctor);
	check_kernel_options(&doctor);
	printf("\n%s\n", conclusions[doctor.worst]);
	return doctor.worst == VERDICT_FAIL ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "",
	.summary = "Check what works on this machine, and suggest fixes",
	.run = run,
};

// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap doctor`: says what stands in the way of recording, and the fix. */
#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/device.h"
#include "capture/lane_query.h"
#include "cmd/command.h"
#include "ftrace/tracefs.h"
#include "record/ring_causes.h"
#include "schema/pattern.h"
#include "util/log.h"

/* Beyond this many, events are counted by their system. */
#define MAX_NAMES 24

enum verdict {
	VERDICT_OK,
	/* Recording works, but not all of it, or not at its best. */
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

struct checkup {
	struct utsname names;
	bool has_module;
	enum verdict worst;
};

static void report(struct checkup *checkup, enum verdict verdict,
		   const char *subject, const char *finding, const char *fix)
{
	static const char *const words[] = { "ok", "limit", "FAIL" };

	printf("%-6s%s: %s\n", words[verdict], subject, finding);
	if (verdict != VERDICT_OK)
		printf("%-6sfix: %s\n", "", fix);
	if (verdict > checkup->worst)
		checkup->worst = verdict;
}

static void check_privilege(struct checkup *checkup)
{
	if (geteuid())
		report(checkup, VERDICT_FAIL, "privilege",
		       "recording needs root", "run ringtap with sudo");
	else
		report(checkup, VERDICT_OK, "privilege", "root", NULL);
}

static void check_tracefs(struct checkup *checkup)
{
	const char *path = tracefs_mount_point();

	if (path)
		report(checkup, VERDICT_OK, "tracefs", path, NULL);
	else
		report(checkup, VERDICT_FAIL, "tracefs", "not mounted",
		       "sudo mount -t tracefs tracefs /sys/kernel/tracing");
}

static void check_lockdown(struct checkup *checkup)
{
	const char *level = lockdown_level();

	if (streq(level, "confidentiality"))
		report(checkup, VERDICT_FAIL, "lockdown",
		       "confidentiality, which forbids all tracing",
		       "boot with lockdown=integrity or without lockdown");
	else
		report(checkup, VERDICT_OK, "lockdown", level, NULL);
}

static void check_module(struct checkup *checkup)
{
	struct device device;

	device_open(&device);
	checkup->has_module = !device.problem;
	report(checkup,
	       !device.problem			  ? VERDICT_OK :
	       device.problem == DEVICE_OTHER_ABI ? VERDICT_FAIL :
						    VERDICT_LIMIT,
	       "module", device.cause ?: "loaded", device.fix);
	device_close(&device);
}

/* Returns how many of @events the direct lane takes. */
static size_t ask_lanes(const struct strings *events,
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
		/* The event's module may have just gone. */
		if (refusal && refusal != -ENOENT)
			ring_causes_add(causes, ring_cause_of_refusal(refusal),
					xstrdup(*entry));
	}
	refusal = lane_query_ask(&query, "ftrace", "function");
	if (refusal && tracefs_tracer_available(NULL, "function"))
		ring_causes_add(causes, ring_cause_of_refusal(refusal),
				xstrdup("the function tracer"));
	lane_query_close(&query);
	return nr_direct;
}

static void report_ring_cause(struct checkup *checkup,
			      const struct ring_cause *cause, bool is_only)
{
	char *finding __autofree =
		is_only	   ? xasprintf("every event, as %s", cause->text) :
		cause->fix ? ring_cause_describe(cause, MAX_NAMES) :
			     xasprintf("%zu events, as %s", cause->events.count,
				       cause->text);

	report(checkup, cause->fix ? VERDICT_LIMIT : VERDICT_OK, "ring lane",
	       finding, cause->fix);
}

static void check_lanes(struct checkup *checkup)
{
	struct ring_causes causes = {};
	const struct ring_cause *cause;
	struct strings events = {};
	char *finding __autofree = NULL;
	size_t nr_direct;

	if (!checkup->has_module || !tracefs_mount_point() ||
	    tracefs_read_words("available_events", &events))
		return;
	nr_direct = ask_lanes(&events, &causes);
	finding = xasprintf("%zu of %zu events", nr_direct, events.count);
	if (nr_direct)
		report(checkup, VERDICT_OK, "direct lane", finding, NULL);
	vec_for_each(cause, &causes)
		report_ring_cause(checkup, cause,
				  !nr_direct && causes.count == 1);
	ring_causes_free(&causes);
	strings_free(&events);
}

static void check_headers(struct checkup *checkup)
{
	char *makefile __autofree = xasprintf("/lib/modules/%s/build/Makefile",
					      checkup->names.release);
	char *fix __autofree = xasprintf("sudo apt install linux-headers-%s",
					 checkup->names.release);

	if (!access(makefile, F_OK))
		report(checkup, VERDICT_OK, "headers", "installed", NULL);
	else if (checkup->has_module)
		report(checkup, VERDICT_OK, "headers",
		       "not installed, and only needed to build the module",
		       NULL);
	else
		report(checkup, VERDICT_LIMIT, "headers",
		       "not installed, so the module cannot be built", fix);
}

/* zlib reads a plain file too. */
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

static void check_kernel_options(struct checkup *checkup)
{
	struct buf config __autobuf = {};
	size_t nr_missing = 0, i;

	if (!read_config(checkup->names.release, &config)) {
		report(checkup, VERDICT_LIMIT, "kernel options",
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
			report(checkup, option->if_missing, "kernel option",
			       finding, fix);
			nr_missing++;
		}
	}
	if (!nr_missing)
		report(checkup, VERDICT_OK, "kernel options", "all there",
		       NULL);
}

static int run(const struct command *command, int argc, char **argv)
{
	static const char *const conclusions[] = {
		"Everything works.",
		"ringtap can record, within the limits above.",
		"ringtap cannot record until each FAIL is fixed.",
	};
	int first = read_options(command, argc, argv, NULL, NULL);
	struct checkup checkup = {};

	if (first >= 0 && first < argc)
		first = fail("doctor takes no arguments");
	if (first < 0)
		return status_of_bad_options(first);

	uname(&checkup.names);
	check_privilege(&checkup);
	check_tracefs(&checkup);
	check_lockdown(&checkup);
	check_module(&checkup);
	check_lanes(&checkup);
	check_headers(&checkup);
	check_kernel_options(&checkup);
	printf("\n%s\n", conclusions[checkup.worst]);
	return checkup.worst == VERDICT_FAIL ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "",
	.summary =
		"Check what works on this machine, and say how to fix the rest",
	.run = run,
};

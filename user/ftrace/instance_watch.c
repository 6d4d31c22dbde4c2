// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/inotify.h>

#include "ftrace/instance_watch.h"
#include "ftrace/misses.h"
#include "ftrace/oversize.h"
#include "ftrace/printk.h"
#include "ftrace/resets.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define CLOCK_FILE "trace_clock"
/* This one acts when it is closed. */
#define FREE_FILE "free_buffer"
/* Readers ask for each packet, which is too often to read ftrace's counters. */
#define COUNTERS_PERIOD_NS (NS_PER_S / 2)

enum watch_kind {
	/* A write to it costs events. */
	WATCH_RING,
	/* Someone who reads it races with the module. */
	WATCH_TEXT_PIPE,
	/* Someone who uses it expects trace_printk() in the top instance. */
	WATCH_TOP,
	/* The same, if the new instance is not this recording's. */
	WATCH_INSTANCES,
};

struct watched_file {
	int id;
	enum watch_kind kind;
	char *path;
	bool was_reported;
};

/**
 * struct instance_watch - shared by all readers
 * @instance: what it guards
 * @hooks: the recording's hold on kernel.ftrace_enabled
 * @trace: has the clock and the page size that must hold
 * @fd: the inotify file, or -1
 * @clock_fd: the instance's CLOCK_FILE
 * @lock: held from taking news until the settings are right again
 * @files: the files
 * @alarms: how often there has been news
 * @is_running: between a start and a stop
 * @next_count: when to read the counters again
 * @told_of_clock: there has been a warning that the clock changed
 * @told_of_reset: likewise, that the ring was cleared
 * @told_of_hooks: likewise, that kernel.ftrace_enabled is 0
 * @resets: finds a cleared ring
 * @misses: of kprobes
 * @oversize: events that are too large
 * @printk: where trace_printk() goes
 * @warnings: not printed yet
 * @holds_warnings: until instance_watch_check_all(), as nobody reads a flight recorder's log
 * @findings: so far, but for the text
 */
struct instance_watch {
	const struct instance *instance;
	const struct hooks *hooks;
	const struct trace *trace;
	int fd;
	int clock_fd;
	pthread_mutex_t lock;
	VEC(struct watched_file) files;
	u64 alarms;
	bool is_running;
	u64 next_count;
	bool told_of_clock;
	bool told_of_reset;
	bool told_of_hooks;
	struct resets resets;
	struct misses misses;
	struct oversize oversize;
	struct printk printk;
	struct strings warnings;
	bool holds_warnings;
	struct instance_watch_findings findings;
};

/* Takes @path over. Returns a negative errno. */
static int add_watch(struct instance_watch *watch, enum watch_kind kind,
		     char *path, u32 mask)
{
	int id = inotify_add_watch(watch->fd, path, mask);
	int err = id >= 0 || errno == ENOENT ? 0 : -errno;

	if (id >= 0)
		vec_push(&watch->files,
			 ((struct watched_file){ id, kind, path }));
	else
		free(path);
	return err;
}

static int watch_text_pipe(struct instance_watch *watch, const char *folder)
{
	return add_watch(watch, WATCH_TEXT_PIPE,
			 xasprintf("%s/trace_pipe", folder),
			 IN_ACCESS | IN_ONESHOT);
}

/* Not the instance's folder, where each marker would be news. */
static int watch_instance(struct instance_watch *watch, bool has_module)
{
	static const char *const files[] = { "trace",	       "snapshot",
					     "buffer_size_kb", FREE_FILE,
					     CLOCK_FILE,       PAGE_SIZE_FILE };
	const struct instance *instance = watch->instance;
	int err = has_module ? watch_text_pipe(watch, instance->path) : 0;
	struct cpus present = {};
	size_t i;
	u32 cpu;

	for (i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = add_watch(watch, WATCH_RING,
				instance_path(instance, files[i]),
				streq(files[i], FREE_FILE) ? IN_CLOSE_WRITE :
							     IN_MODIFY);
	cpus_read(&present, "present");
	for_each_cpu(cpu, &present) {
		char *folder __autofree = xasprintf("%s/per_cpu/cpu%u",
						    instance->path, cpu);

		if (!err)
			err = add_watch(watch, WATCH_RING, xstrdup(folder),
					IN_MODIFY);
		if (!err && has_module)
			err = watch_text_pipe(watch, folder);
	}
	return err;
}

/* Nobody else loses trace_printk() to this recording for more than a moment. */
static void take_printk(struct instance_watch *watch)
{
	printk_take(&watch->printk);
	if (watch->printk.is_taken &&
	    (add_watch(watch, WATCH_INSTANCES, tracefs_path("instances"),
		       IN_CREATE) ||
	     add_watch(watch, WATCH_TOP, tracefs_path("tracing_on"),
		       IN_MODIFY | IN_ONESHOT) ||
	     add_watch(watch, WATCH_TOP, tracefs_path("trace_pipe"),
		       IN_OPEN | IN_ONESHOT) ||
	     printk_has_other_instances(&watch->printk)))
		printk_give_back(&watch->printk);
}

/* The instance is set up, and tracing is off. Returns NULL after a failure. */
struct instance_watch *instance_watch_open(const struct ftrace *ftrace,
					   const struct trace *trace,
					   unsigned int flags)
{
	const struct instance *instance = &ftrace->instance;
	char *clock __autofree = instance_path(instance, CLOCK_FILE);
	struct instance_watch *watch = xzalloc(sizeof(*watch));
	int err;

	*watch = (struct instance_watch){
		.instance = instance,
		.hooks = &ftrace->hooks,
		.trace = trace,
		.fd = -1,
		.clock_fd = open(clock, O_RDONLY | O_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.printk.instance = instance,
		.holds_warnings = flags & INSTANCE_WATCH_FLIGHT
	};
	if (oversize_open(&watch->oversize, ftrace, trace)) {
		instance_watch_close(watch);
		return NULL;
	}
	watch->printk.second = watch->oversize.instance.name;
	if (flags & INSTANCE_WATCH_MAY_READ)
		resets_prepare(&watch->resets, ftrace);

	watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	err = watch->fd < 0 ?
		      -errno :
		      watch_instance(watch, flags & INSTANCE_WATCH_MODULE);
	if (err)
		warning("cannot file %s with inotify (%s), so events that another program clears there may go unnoticed",
			instance->path, strerror(-err));
	else if (ftrace->is_private && !(flags & INSTANCE_WATCH_FLIGHT) &&
		 !ftrace->config->keep &&
		 !tracer_is_latency(ftrace->config->tracer) &&
		 !strings_have(&ftrace->config->options, "trace_printk_dest"))
		take_printk(watch);
	return watch;
}

/* This and the functions below take NULL, for a buffer that is read as it is. */
void instance_watch_start(struct instance_watch *watch)
{
	if (!watch)
		return;
	pthread_mutex_lock(&watch->lock);
	watch->is_running = true;
	printk_start(&watch->printk);
	misses_start(&watch->misses);
	oversize_start(&watch->oversize);
	pthread_mutex_unlock(&watch->lock);
}

/* A new descriptor, or -1. It polls readable while there is news to take. */
int instance_watch_fd(const struct instance_watch *watch)
{
	return watch ? fcntl(watch->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

/* Returns the file if its file is one of the ring's. */
static struct watched_file *serve_watch(struct instance_watch *watch,
					struct watched_file *file)
{
	switch (file->kind) {
	case WATCH_RING:
		return file;
	case WATCH_TEXT_PIPE:
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program reads %s, which can garble its lines or even crash the kernel while the module reads too; read `trace`, or record with --no-module",
				file->path));
		break;
	case WATCH_TOP:
		printk_give_back(&watch->printk);
		break;
	case WATCH_INSTANCES:
		if (printk_has_other_instances(&watch->printk))
			printk_give_back(&watch->printk);
		break;
	}
	return NULL;
}

/* Returns the last of the ring's files that was written to, or NULL. */
static struct watched_file *take_news(struct instance_watch *watch)
{
	char news[4 * KIB] __attribute__((aligned(8)));
	const struct inotify_event *event;
	struct watched_file *file, *last = NULL;
	ssize_t size, at;

	while ((size = read(watch->fd, news, sizeof(news))) > 0) {
		for (at = 0; at < size;
		     at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const struct inotify_event *)(news + at);
			vec_for_each(file, &watch->files)
				if (file->id == event->wd &&
				    !(event->mask & IN_IGNORED))
					last = serve_watch(watch, file) ?: last;
		}
	}
	return last;
}

static bool has_changed(const struct instance_watch *watch, const char *file,
			const char *wanted)
{
	struct buf value __autobuf = {};

	return !instance_get(watch->instance, file, &value) &&
	       !streq(value.data, wanted);
}

static bool put_back(const struct instance_watch *watch, const char *file,
		     const char *value)
{
	char *path __autofree = instance_path(watch->instance, file);
	int err = setting_write(path, value, WRITE_REPLACE);

	if (err)
		warning("cannot put %s back to %s: %s", path, value,
			strerror(-err));
	return !err;
}

/*
 * A trace has one clock and one page size. Setting the clock also empties the
 * ring of what was written meanwhile. Returns whether it has put any back.
 */
static bool restore_settings(const struct instance_watch *watch)
{
	const char *clock = watch->trace->clock.name;
	char *kib __autofree = xasprintf("%llu", watch->trace->page_size / KIB);

	if (has_changed(watch, PAGE_SIZE_FILE, kib))
		return put_back(watch, PAGE_SIZE_FILE, kib) &&
		       put_back(watch, CLOCK_FILE, clock);
	return has_changed(watch, CLOCK_FILE, clock) &&
	       put_back(watch, CLOCK_FILE, clock);
}

/* A hist trigger sets the clock with no write to its file, which has it in brackets. */
static bool has_other_clock(const struct instance_watch *watch)
{
	const char *clock = watch->trace->clock.name, *chosen;
	char text[256] = {};

	if (pread(watch->clock_fd, text, sizeof(text) - 1, 0) <= 0)
		return false;
	chosen = strchr(text, '[');
	return chosen && (!starts_with(chosen + 1, clock) ||
			  chosen[1 + strlen(clock)] != ']');
}

static bool is_first_time(bool *was_told)
{
	bool is_first = !*was_told;

	*was_told = true;
	return is_first;
}

static void add_lost(struct instance_watch *watch, u64 count)
{
	watch->findings.lost += count;
	watch->alarms += !!count;
}

static void look_at_settings(struct instance_watch *watch)
{
	struct watched_file *written = take_news(watch);

	if (!written && !has_other_clock(watch))
		return;
	watch->alarms++;
	watch->findings.was_cleared = true;
	/* Those writes are news too, and so is the ring that they clear. */
	while (restore_settings(watch))
		take_news(watch);
	resets_look(&watch->resets);

	if (written && is_first_time(&written->was_reported))
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program wrote to %s, which may lose events",
				written->path));
	if (!written && is_first_time(&watch->told_of_clock))
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program wrote to %s/" CLOCK_FILE
				", or set a hist trigger with times there, which loses events; such triggers need an instance of their own",
				watch->instance->path));
}

static void look_at_hooks(struct instance_watch *watch)
{
	if (!watch->is_running || !hooks_are_missing(watch->hooks))
		return;
	watch->alarms++;
	watch->findings.lacked_hooks = true;
	if (is_first_time(&watch->told_of_hooks))
		strings_add(
			&watch->warnings,
			"another program set kernel.ftrace_enabled to 0, so an unknown number of kprobe and function events is missing; leave it at 1 while recording");
}

static void look_at_counters(struct instance_watch *watch)
{
	watch->next_count = clock_ns(CLOCK_MONOTONIC) + COUNTERS_PERIOD_NS;
	look_at_hooks(watch);
	if (watch->is_running)
		add_lost(watch, misses_look(&watch->misses, watch->instance));
	if (!resets_look(&watch->resets))
		return;
	watch->alarms++;
	watch->findings.was_cleared = true;
	if (is_first_time(&watch->told_of_reset))
		vec_push(
			&watch->warnings,
			xasprintf(
				"ftrace cleared or swapped the ring of %s, which loses events; it does so for a hist trigger with times, for a snapshot trigger, and when an event that was on there is removed, so keep those to other instances",
				watch->instance->path));
}

static void print_warnings(struct instance_watch *watch)
{
	char **text;

	vec_for_each(text, &watch->warnings)
		warning("%s", *text);
	strings_free(&watch->warnings);
}

/**
 * instance_watch_has_gap() - ask before reading the ring
 * @watch: may be NULL
 * @seen: the caller's own, and 0 at first
 *
 * Return: whether events may have been lost since the caller last asked.
 */
bool instance_watch_has_gap(struct instance_watch *watch, u64 *seen)
{
	u64 before = *seen;

	if (!watch)
		return false;
	pthread_mutex_lock(&watch->lock);
	look_at_settings(watch);
	if (clock_ns(CLOCK_MONOTONIC) >= watch->next_count)
		look_at_counters(watch);
	if (!watch->holds_warnings)
		print_warnings(watch);
	*seen = watch->alarms;
	pthread_mutex_unlock(&watch->lock);
	return *seen != before;
}

/* Puts the settings right for a recording that is not about to read. */
void instance_watch_check(struct instance_watch *watch)
{
	u64 unused = 0;

	instance_watch_has_gap(watch, &unused);
}

static void inspect(struct instance_watch *watch, bool goes_on)
{
	u64 printks = 0;

	if (!watch)
		return;
	pthread_mutex_lock(&watch->lock);
	look_at_settings(watch);
	look_at_counters(watch);
	misses_tell(&watch->misses, &watch->warnings);
	if (watch->is_running) {
		add_lost(watch,
			 oversize_stop(&watch->oversize, &watch->warnings));
		if (goes_on)
			oversize_start(&watch->oversize);
		if (*watch->instance->name)
			printks = printk_count_missed(&watch->printk,
						      &watch->warnings);
	}
	add_lost(watch, printks);
	watch->findings.printks += printks;
	watch->is_running &= goes_on;
	if (goes_on || !watch->holds_warnings)
		print_warnings(watch);
	pthread_mutex_unlock(&watch->lock);
}

/* Finds all that was lost so far, which takes some time, and warns of it. */
void instance_watch_check_all(struct instance_watch *watch)
{
	inspect(watch, true);
}

/* The same, once tracing is off. */
void instance_watch_stop(struct instance_watch *watch)
{
	inspect(watch, false);
}

/* How many of the events that the ring's counters show are no part of the trace. */
u64 instance_watch_own_events(const struct instance_watch *watch)
{
	return watch ? watch->resets.nr_own : 0;
}

/* No reader is running any more. */
struct instance_watch_findings instance_watch_findings(
	const struct instance_watch *watch)
{
	struct instance_watch_findings findings = {};

	if (watch) {
		findings = watch->findings;
		findings.limit = oversize_describe_uncounted(&watch->oversize);
	}
	return findings;
}

/* Optional. The kernel's grace period for its files then runs meanwhile. */
void instance_watch_release(struct instance_watch *watch)
{
	const struct watched_file *file;

	if (watch)
		vec_for_each(file, &watch->files)
			inotify_rm_watch(watch->fd, file->id);
}

void instance_watch_close(struct instance_watch *watch)
{
	struct watched_file *file;

	if (!watch)
		return;
	close_fd(&watch->fd);
	close_fd(&watch->clock_fd);
	oversize_close(&watch->oversize);
	strings_free(&watch->warnings);
	misses_free(&watch->misses);
	vec_for_each(file, &watch->files)
		free(file->path);
	free(watch->files.items);
	free(watch);
}

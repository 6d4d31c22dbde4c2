// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/inotify.h>

#include "ftrace/misses.h"
#include "ftrace/oversize.h"
#include "ftrace/printk.h"
#include "ftrace/resets.h"
#include "ftrace/sentry.h"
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

struct watch {
	int id;
	enum watch_kind kind;
	char *path;
	bool was_reported;
};

/**
 * struct sentry - shared by all readers
 * @instance: what it guards
 * @hooks: the recording's hold on kernel.ftrace_enabled
 * @trace: has the clock and the page size that must hold
 * @fd: the inotify file, or -1
 * @clock_fd: the instance's CLOCK_FILE
 * @lock: held from taking news until the settings are right again
 * @watches: the files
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
 * @holds_warnings: until sentry_inspect(), as nobody reads a flight recorder's log
 * @findings: so far, but for the text
 */
struct sentry {
	const struct instance *instance;
	const struct hooks *hooks;
	const struct trace *trace;
	int fd;
	int clock_fd;
	pthread_mutex_t lock;
	VEC(struct watch) watches;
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
	struct sentry_findings findings;
};

/* Takes @path over. Returns a negative errno. */
static int add_watch(struct sentry *sentry, enum watch_kind kind, char *path,
		     u32 mask)
{
	int id = inotify_add_watch(sentry->fd, path, mask);
	int err = id >= 0 || errno == ENOENT ? 0 : -errno;

	if (id >= 0)
		vec_push(&sentry->watches, ((struct watch){ id, kind, path }));
	else
		free(path);
	return err;
}

static int watch_text_pipe(struct sentry *sentry, const char *folder)
{
	return add_watch(sentry, WATCH_TEXT_PIPE,
			 xasprintf("%s/trace_pipe", folder),
			 IN_ACCESS | IN_ONESHOT);
}

/* Not the instance's folder, where each marker would be news. */
static int watch_instance(struct sentry *sentry, bool has_module)
{
	static const char *const files[] = { "trace",	       "snapshot",
					     "buffer_size_kb", FREE_FILE,
					     CLOCK_FILE,       PAGE_SIZE_FILE };
	const struct instance *instance = sentry->instance;
	int err = has_module ? watch_text_pipe(sentry, instance->path) : 0;
	struct cpus present = {};
	size_t i;
	u32 cpu;

	for (i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = add_watch(sentry, WATCH_RING,
				instance_path(instance, files[i]),
				streq(files[i], FREE_FILE) ? IN_CLOSE_WRITE :
							     IN_MODIFY);
	cpus_read(&present, "present");
	for_each_cpu(cpu, &present) {
		char *folder __autofree = xasprintf("%s/per_cpu/cpu%u",
						    instance->path, cpu);

		if (!err)
			err = add_watch(sentry, WATCH_RING, xstrdup(folder),
					IN_MODIFY);
		if (!err && has_module)
			err = watch_text_pipe(sentry, folder);
	}
	return err;
}

/* Nobody else loses trace_printk() to this recording for more than a moment. */
static void take_printk(struct sentry *sentry)
{
	printk_take(&sentry->printk);
	if (sentry->printk.is_taken &&
	    (add_watch(sentry, WATCH_INSTANCES, tracefs_path("instances"),
		       IN_CREATE) ||
	     add_watch(sentry, WATCH_TOP, tracefs_path("tracing_on"),
		       IN_MODIFY | IN_ONESHOT) ||
	     add_watch(sentry, WATCH_TOP, tracefs_path("trace_pipe"),
		       IN_OPEN | IN_ONESHOT) ||
	     printk_has_other_instances(&sentry->printk)))
		printk_give_back(&sentry->printk);
}

/* The instance is set up, and tracing is off. Returns NULL after a failure. */
struct sentry *sentry_post(const struct ftrace *ftrace,
			   const struct trace *trace, unsigned int flags)
{
	const struct instance *instance = &ftrace->instance;
	char *clock __autofree = instance_path(instance, CLOCK_FILE);
	struct sentry *sentry = xzalloc(sizeof(*sentry));
	int err;

	*sentry =
		(struct sentry){ .instance = instance,
				 .hooks = &ftrace->hooks,
				 .trace = trace,
				 .fd = -1,
				 .clock_fd = open(clock, O_RDONLY | O_CLOEXEC),
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .printk.instance = instance,
				 .holds_warnings = flags & SENTRY_FLIGHT };
	if (oversize_open(&sentry->oversize, ftrace, trace)) {
		sentry_dismiss(sentry);
		return NULL;
	}
	sentry->printk.second = sentry->oversize.instance.name;
	if (flags & SENTRY_MAY_READ)
		resets_prepare(&sentry->resets, ftrace);

	sentry->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	err = sentry->fd < 0 ? -errno :
			       watch_instance(sentry, flags & SENTRY_MODULE);
	if (err)
		warning("cannot watch %s with inotify (%s), so events that another program clears there may go unnoticed",
			instance->path, strerror(-err));
	else if (ftrace->is_private && !(flags & SENTRY_FLIGHT) &&
		 !ftrace->config->keep &&
		 !tracer_is_latency(ftrace->config->tracer) &&
		 !strings_have(&ftrace->config->options, "trace_printk_dest"))
		take_printk(sentry);
	return sentry;
}

/* This and the functions below take NULL, for a buffer that is read as it is. */
void sentry_start(struct sentry *sentry)
{
	if (!sentry)
		return;
	pthread_mutex_lock(&sentry->lock);
	sentry->is_running = true;
	printk_start(&sentry->printk);
	misses_start(&sentry->misses);
	oversize_start(&sentry->oversize);
	pthread_mutex_unlock(&sentry->lock);
}

/* A new descriptor, or -1. It polls readable while there is news to take. */
int sentry_fd(const struct sentry *sentry)
{
	return sentry ? fcntl(sentry->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

/* Returns the watch if its file is one of the ring's. */
static struct watch *serve_watch(struct sentry *sentry, struct watch *watch)
{
	switch (watch->kind) {
	case WATCH_RING:
		return watch;
	case WATCH_TEXT_PIPE:
		vec_push(
			&sentry->warnings,
			xasprintf(
				"another program reads %s, which can garble its lines or even crash the kernel while the module reads too; read `trace`, or record with --no-module",
				watch->path));
		break;
	case WATCH_TOP:
		printk_give_back(&sentry->printk);
		break;
	case WATCH_INSTANCES:
		if (printk_has_other_instances(&sentry->printk))
			printk_give_back(&sentry->printk);
		break;
	}
	return NULL;
}

/* Returns the last of the ring's files that was written to, or NULL. */
static struct watch *take_news(struct sentry *sentry)
{
	char news[4 * KIB] __attribute__((aligned(8)));
	const struct inotify_event *event;
	struct watch *watch, *last = NULL;
	ssize_t size, at;

	while ((size = read(sentry->fd, news, sizeof(news))) > 0) {
		for (at = 0; at < size;
		     at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const struct inotify_event *)(news + at);
			vec_for_each(watch, &sentry->watches)
				if (watch->id == event->wd &&
				    !(event->mask & IN_IGNORED))
					last = serve_watch(sentry, watch) ?:
									    last;
		}
	}
	return last;
}

static bool has_changed(const struct sentry *sentry, const char *file,
			const char *wanted)
{
	struct buf value __autobuf = {};

	return !instance_get(sentry->instance, file, &value) &&
	       !streq(value.data, wanted);
}

static bool put_back(const struct sentry *sentry, const char *file,
		     const char *value)
{
	char *path __autofree = instance_path(sentry->instance, file);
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
static bool restore_settings(const struct sentry *sentry)
{
	const char *clock = sentry->trace->clock.name;
	char *kib __autofree = xasprintf("%llu",
					 sentry->trace->page_size / KIB);

	if (has_changed(sentry, PAGE_SIZE_FILE, kib))
		return put_back(sentry, PAGE_SIZE_FILE, kib) &&
		       put_back(sentry, CLOCK_FILE, clock);
	return has_changed(sentry, CLOCK_FILE, clock) &&
	       put_back(sentry, CLOCK_FILE, clock);
}

/* A hist trigger sets the clock with no write to its file, which has it in brackets. */
static bool has_other_clock(const struct sentry *sentry)
{
	const char *clock = sentry->trace->clock.name, *chosen;
	char text[256] = {};

	if (pread(sentry->clock_fd, text, sizeof(text) - 1, 0) <= 0)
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

static void add_lost(struct sentry *sentry, u64 count)
{
	sentry->findings.lost += count;
	sentry->alarms += !!count;
}

static void look_at_settings(struct sentry *sentry)
{
	struct watch *written = take_news(sentry);

	if (!written && !has_other_clock(sentry))
		return;
	sentry->alarms++;
	sentry->findings.was_cleared = true;
	/* Those writes are news too, and so is the ring that they clear. */
	while (restore_settings(sentry))
		take_news(sentry);
	resets_look(&sentry->resets);

	if (written && is_first_time(&written->was_reported))
		vec_push(
			&sentry->warnings,
			xasprintf(
				"another program wrote to %s, which may lose events",
				written->path));
	if (!written && is_first_time(&sentry->told_of_clock))
		vec_push(
			&sentry->warnings,
			xasprintf(
				"another program wrote to %s/" CLOCK_FILE
				", or set a hist trigger with times there, which loses events; such triggers need an instance of their own",
				sentry->instance->path));
}

static void look_at_hooks(struct sentry *sentry)
{
	if (!sentry->is_running || !hooks_are_missing(sentry->hooks))
		return;
	sentry->alarms++;
	sentry->findings.lacked_hooks = true;
	if (is_first_time(&sentry->told_of_hooks))
		strings_add(
			&sentry->warnings,
			"another program set kernel.ftrace_enabled to 0, so an unknown number of kprobe and function events is missing; leave it at 1 while recording");
}

static void look_at_counters(struct sentry *sentry)
{
	sentry->next_count = clock_ns(CLOCK_MONOTONIC) + COUNTERS_PERIOD_NS;
	look_at_hooks(sentry);
	if (sentry->is_running)
		add_lost(sentry,
			 misses_look(&sentry->misses, sentry->instance));
	if (!resets_look(&sentry->resets))
		return;
	sentry->alarms++;
	sentry->findings.was_cleared = true;
	if (is_first_time(&sentry->told_of_reset))
		vec_push(
			&sentry->warnings,
			xasprintf(
				"ftrace cleared or swapped the ring of %s, which loses events; it does so for a hist trigger with times, for a snapshot trigger, and when an event that was on there is removed, so keep those to other instances",
				sentry->instance->path));
}

static void print_warnings(struct sentry *sentry)
{
	char **text;

	vec_for_each(text, &sentry->warnings)
		warning("%s", *text);
	strings_free(&sentry->warnings);
}

/**
 * sentry_has_news() - ask before reading the ring
 * @sentry: may be NULL
 * @seen: the caller's own, and 0 at first
 *
 * Return: whether events may have been lost since the caller last asked.
 */
bool sentry_has_news(struct sentry *sentry, u64 *seen)
{
	u64 before = *seen;

	if (!sentry)
		return false;
	pthread_mutex_lock(&sentry->lock);
	look_at_settings(sentry);
	if (clock_ns(CLOCK_MONOTONIC) >= sentry->next_count)
		look_at_counters(sentry);
	if (!sentry->holds_warnings)
		print_warnings(sentry);
	*seen = sentry->alarms;
	pthread_mutex_unlock(&sentry->lock);
	return *seen != before;
}

/* Puts the settings right for a recording that is not about to read. */
void sentry_look(struct sentry *sentry)
{
	u64 unused = 0;

	sentry_has_news(sentry, &unused);
}

static void inspect(struct sentry *sentry, bool goes_on)
{
	u64 printks = 0;

	if (!sentry)
		return;
	pthread_mutex_lock(&sentry->lock);
	look_at_settings(sentry);
	look_at_counters(sentry);
	misses_tell(&sentry->misses, &sentry->warnings);
	if (sentry->is_running) {
		add_lost(sentry,
			 oversize_stop(&sentry->oversize, &sentry->warnings));
		if (goes_on)
			oversize_start(&sentry->oversize);
		if (*sentry->instance->name)
			printks = printk_count_missed(&sentry->printk,
						      &sentry->warnings);
	}
	add_lost(sentry, printks);
	sentry->findings.printks += printks;
	sentry->is_running &= goes_on;
	if (goes_on || !sentry->holds_warnings)
		print_warnings(sentry);
	pthread_mutex_unlock(&sentry->lock);
}

/* Finds all that was lost so far, which takes some time, and warns of it. */
void sentry_inspect(struct sentry *sentry)
{
	inspect(sentry, true);
}

/* The same, once tracing is off. */
void sentry_stop(struct sentry *sentry)
{
	inspect(sentry, false);
}

/* How many of the events that the ring's counters show are no part of the trace. */
u64 sentry_own_events(const struct sentry *sentry)
{
	return sentry ? sentry->resets.nr_own : 0;
}

/* No reader is running any more. */
struct sentry_findings sentry_findings(const struct sentry *sentry)
{
	struct sentry_findings findings = {};

	if (sentry) {
		findings = sentry->findings;
		findings.limit = oversize_describe_uncounted(&sentry->oversize);
	}
	return findings;
}

/* Optional. The kernel's grace period for its watches then runs meanwhile. */
void sentry_recall(struct sentry *sentry)
{
	const struct watch *watch;

	if (sentry)
		vec_for_each(watch, &sentry->watches)
			inotify_rm_watch(sentry->fd, watch->id);
}

void sentry_dismiss(struct sentry *sentry)
{
	struct watch *watch;

	if (!sentry)
		return;
	close_fd(&sentry->fd);
	close_fd(&sentry->clock_fd);
	oversize_close(&sentry->oversize);
	strings_free(&sentry->warnings);
	misses_free(&sentry->misses);
	vec_for_each(watch, &sentry->watches)
		free(watch->path);
	free(sentry->watches.items);
	free(sentry);
}

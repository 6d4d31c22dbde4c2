// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <pthread.h>

#include "ftrace/file_watch.h"
#include "ftrace/instance_watch.h"
#include "ftrace/misses.h"
#include "ftrace/oversize.h"
#include "ftrace/printk.h"
#include "ftrace/resets.h"
#include "ftrace/ring_settings.h"
#include "ftrace/tracer.h"
#include "util/log.h"
#include "util/units.h"

/*
 * Readers call instance_watch_has_gap() for each packet. That is too often to
 * read the counters, so they are read at this interval.
 */
#define COUNTERS_PERIOD_NS (NS_PER_S / 2)

/**
 * struct instance_watch - the state that all reader threads share
 * @instance: the recording's instance
 * @hooks: whether the recording needs kernel.ftrace_enabled
 * @lock: protects the members below. It is held from reading the inotify events
 *        until the settings are restored, so no reader reads earlier.
 * @files: detects accesses by other programs
 * @written: the result of handle_accesses(), while that function runs
 * @settings: restores the clock and the page size
 * @nr_gaps: how many times a possible loss of events was detected
 * @nr_restores: how many times the clock or the page size was restored
 * @is_running: true from instance_watch_start() to instance_watch_stop()
 * @next_count: when to read the counters again, in CLOCK_MONOTONIC nanoseconds
 * @warned_of_clock: the user has been warned that the clock changed
 * @warned_of_reset: the user has been warned that the ring was cleared
 * @warned_of_hooks: the user has been warned that kernel.ftrace_enabled is 0
 * @resets: detects that the ring was cleared
 * @misses: counts the events that kprobes missed
 * @oversize: counts the events that were too large for a page
 * @printk: tracks which instance trace_printk() writes to
 * @warnings: warnings that have not been printed yet
 * @defers_warnings: print warnings only in instance_watch_check_all(), because
 *                   nobody reads a flight recorder's log
 * @findings: the results so far, except for &instance_watch_findings.limit
 */
struct instance_watch {
	const struct instance *instance;
	const struct hooks *hooks;
	pthread_mutex_t lock;
	struct file_watch files;
	struct watched_file *written;
	struct ring_settings settings;
	u64 nr_gaps;
	u64 nr_restores;
	bool is_running;
	u64 next_count;
	bool warned_of_clock;
	bool warned_of_reset;
	bool warned_of_hooks;
	struct resets resets;
	struct misses misses;
	struct oversize oversize;
	struct printk printk;
	struct strings warnings;
	bool defers_warnings;
	struct instance_watch_findings findings;
};

/*
 * Redirects trace_printk() to the recording's instance, and watches for other
 * programs that start tracing, which must get trace_printk() back at once. If
 * the watches cannot be added, the redirection is undone.
 */
static void redirect_printk(struct instance_watch *watch)
{
	printk_redirect(&watch->printk);
	if (watch->printk.is_redirected &&
	    (file_watch_add_top(&watch->files) ||
	     printk_has_other_instances(&watch->printk)))
		printk_release(&watch->printk);
}

/*
 * The instance must be configured, with tracing off. @flags are
 * INSTANCE_WATCH_* bits. Logs a failure and returns NULL.
 */
struct instance_watch *instance_watch_open(const struct ftrace *ftrace,
					   const struct trace *trace,
					   unsigned int flags)
{
	const struct instance *instance = &ftrace->instance;
	struct instance_watch *watch = xzalloc(sizeof(*watch));
	int err;

	*watch = (struct instance_watch){
		.instance = instance,
		.hooks = &ftrace->hooks,
		.files.fd = -1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.printk.instance = instance,
		.defers_warnings = flags & INSTANCE_WATCH_FLIGHT
	};
	ring_settings_open(&watch->settings, instance, trace);
	if (oversize_open(&watch->oversize, ftrace, trace)) {
		instance_watch_close(watch);
		return NULL;
	}
	watch->printk.oversize_name = watch->oversize.instance.name;
	if (flags & INSTANCE_WATCH_MAY_READ)
		resets_prepare(&watch->resets, ftrace);

	err = file_watch_open(&watch->files, instance,
			      flags & INSTANCE_WATCH_MODULE);
	if (err)
		warning("cannot watch %s with inotify (%s), so events that another program clears there may go unnoticed",
			instance->path, strerror(-err));
	else if (ftrace->is_private && !(flags & INSTANCE_WATCH_FLIGHT) &&
		 !ftrace->config->keep &&
		 !tracer_is_latency(ftrace->config->tracer) &&
		 !strings_have(&ftrace->config->options, "trace_printk_dest"))
		redirect_printk(watch);
	return watch;
}

/*
 * This and all public functions below accept a NULL @watch. `ringtap extract`
 * has no watch, because it only reads an existing buffer.
 */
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

/*
 * Returns a new file descriptor, or -1. It polls readable until
 * instance_watch_has_gap() has handled the pending inotify events.
 */
int instance_watch_fd(const struct instance_watch *watch)
{
	return watch ? fcntl(watch->files.fd, F_DUPFD_CLOEXEC, 0) : -1;
}

static void handle_access(struct watched_file *file, void *context)
{
	struct instance_watch *watch = context;

	switch (file->kind) {
	case WATCH_RING:
		watch->written = file;
		break;
	case WATCH_TEXT_PIPE:
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program reads %s, which can garble its lines or even crash the kernel while the module reads too; read `trace`, or record with --no-module",
				file->path));
		break;
	case WATCH_TOP:
		printk_release(&watch->printk);
		break;
	case WATCH_INSTANCES:
		if (printk_has_other_instances(&watch->printk))
			printk_release(&watch->printk);
		break;
	}
}

/*
 * Returns the last WATCH_RING file that was written to, or NULL if there was
 * none.
 */
static struct watched_file *handle_accesses(struct instance_watch *watch)
{
	watch->written = NULL;
	file_watch_read(&watch->files, handle_access, watch);
	return watch->written;
}

static bool is_first_time(bool *has_warned)
{
	bool is_first = !*has_warned;

	*has_warned = true;
	return is_first;
}

static void add_lost(struct instance_watch *watch, u64 count)
{
	watch->findings.lost += count;
	watch->nr_gaps += !!count;
}

static void check_settings(struct instance_watch *watch)
{
	struct watched_file *written = handle_accesses(watch);

	if (!written && !ring_settings_clock_changed(&watch->settings))
		return;
	watch->nr_gaps++;
	watch->findings.was_cleared = true;
	/*
	 * Restoring a setting causes inotify events and clears the ring.
	 * Consume the events and update the reset check, so that neither is
	 * reported again.
	 */
	while (ring_settings_restore(&watch->settings)) {
		watch->nr_restores++;
		handle_accesses(watch);
	}
	resets_check(&watch->resets);

	if (written && is_first_time(&written->was_reported))
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program wrote to %s, which may lose events",
				written->path));
	if (!written && is_first_time(&watch->warned_of_clock))
		vec_push(
			&watch->warnings,
			xasprintf(
				"another program wrote to %s/" CLOCK_FILE
				", or set a hist trigger with times there, which loses events; such triggers need an instance of their own",
				watch->instance->path));
}

static void check_hooks(struct instance_watch *watch)
{
	if (!watch->is_running || !hooks_are_missing(watch->hooks))
		return;
	watch->nr_gaps++;
	watch->findings.lacked_hooks = true;
	if (is_first_time(&watch->warned_of_hooks))
		strings_add(
			&watch->warnings,
			"another program set kernel.ftrace_enabled to 0, so an unknown number of kprobe and function events is missing; leave it at 1 while recording");
}

static void check_counters(struct instance_watch *watch)
{
	watch->next_count = clock_ns(CLOCK_MONOTONIC) + COUNTERS_PERIOD_NS;
	check_hooks(watch);
	if (watch->is_running)
		add_lost(watch, misses_update(&watch->misses, watch->instance));
	if (!resets_check(&watch->resets))
		return;
	watch->nr_gaps++;
	watch->findings.was_cleared = true;
	if (is_first_time(&watch->warned_of_reset))
		vec_push(
			&watch->warnings,
			xasprintf(
				"ftrace cleared or swapped the ring of %s, which loses events; it does so for a hist trigger with times, for a snapshot trigger, and when an event that was enabled there is removed, so use other instances for those",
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
 * instance_watch_has_gap() - check for lost events before reading the ring
 * @watch: the watch, or NULL
 * @seen: a counter that the caller keeps between calls; initialize it to 0
 *
 * Return: whether events may have been lost since the last call with @seen.
 */
bool instance_watch_has_gap(struct instance_watch *watch, u64 *seen)
{
	u64 before = *seen;

	if (!watch)
		return false;
	pthread_mutex_lock(&watch->lock);
	check_settings(watch);
	if (clock_ns(CLOCK_MONOTONIC) >= watch->next_count)
		check_counters(watch);
	if (!watch->defers_warnings)
		print_warnings(watch);
	*seen = watch->nr_gaps;
	pthread_mutex_unlock(&watch->lock);
	return *seen != before;
}

/*
 * Returns how often any thread has restored the clock or the page size. A page
 * that was read before this number changed may have had the wrong setting.
 */
u64 instance_watch_count_restores(struct instance_watch *watch)
{
	u64 count;

	if (!watch)
		return 0;
	pthread_mutex_lock(&watch->lock);
	count = watch->nr_restores;
	pthread_mutex_unlock(&watch->lock);
	return count;
}

/*
 * Runs the checks of instance_watch_has_gap(), and so restores changed
 * settings, for a recording whose readers are idle.
 */
void instance_watch_check(struct instance_watch *watch)
{
	u64 unused = 0;

	instance_watch_has_gap(watch, &unused);
}

static void check_all(struct instance_watch *watch, bool keep_running)
{
	u64 printks = 0;

	if (!watch)
		return;
	pthread_mutex_lock(&watch->lock);
	check_settings(watch);
	check_counters(watch);
	misses_report(&watch->misses, &watch->warnings);
	if (watch->is_running) {
		add_lost(watch,
			 oversize_stop(&watch->oversize, &watch->warnings));
		if (keep_running)
			oversize_start(&watch->oversize);
		if (*watch->instance->name)
			printks = printk_count_missed(&watch->printk,
						      &watch->warnings);
	}
	add_lost(watch, printks);
	watch->findings.printks += printks;
	watch->is_running &= keep_running;
	if (keep_running || !watch->defers_warnings)
		print_warnings(watch);
	pthread_mutex_unlock(&watch->lock);
}

/*
 * Counts all losses so far, and prints the warnings. This is slow, because it
 * may wait for RCU grace periods.
 */
void instance_watch_check_all(struct instance_watch *watch)
{
	check_all(watch, true);
}

/* Like instance_watch_check_all(), but for the end. Tracing must be off. */
void instance_watch_stop(struct instance_watch *watch)
{
	check_all(watch, false);
}

/*
 * Returns how many events in the ring's counters were written by
 * resets_prepare(), and so are not part of the trace.
 */
u64 instance_watch_own_events(const struct instance_watch *watch)
{
	return watch ? watch->resets.nr_own : 0;
}

/* This takes no lock, so all reader threads must have stopped. */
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

/*
 * Removes the inotify watches early, so that the kernel's grace period for them
 * overlaps the caller's other cleanup. Calling this is optional.
 */
void instance_watch_release(struct instance_watch *watch)
{
	if (watch)
		file_watch_remove_all(&watch->files);
}

void instance_watch_close(struct instance_watch *watch)
{
	if (!watch)
		return;
	file_watch_close(&watch->files);
	ring_settings_close(&watch->settings);
	oversize_close(&watch->oversize);
	strings_free(&watch->warnings);
	misses_free(&watch->misses);
	free(watch);
}

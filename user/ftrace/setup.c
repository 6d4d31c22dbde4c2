// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "ftrace/clock.h"
#include "ftrace/instance_settings.h"
#include "ftrace/journal.h"
#include "ftrace/mount.h"
#include "ftrace/permission.h"
#include "ftrace/setup.h"
#include "ftrace/snapshot_buffer.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/*
 * A reader wakes up when its ring is WAKE_PERCENT full. With fewer than
 * MIN_RING_PAGES, the reader would never sleep.
 */
#define WAKE_PERCENT 25
#define MIN_RING_PAGES 8

static int open_writable(struct ftrace *ftrace, const char *name)
{
	return instance_open_named(&ftrace->instance, &ftrace->log, name) ?:
		       instance_check_writable(&ftrace->instance);
}

/* Takes the top instance if it is free. @who_needs_it starts a message. */
static int borrow_top(struct ftrace *ftrace, const char *who_needs_it)
{
	const char *reason;

	if (open_writable(ftrace, ""))
		return -1;
	reason = top_why_in_use();
	if (reason)
		return fail(
			"%s needs the top ftrace instance, and %s; if nobody needs that, free it with `ringtap reset -t`, or take it with -B top",
			who_needs_it, reason);
	return 0;
}

static int take_top_for_tracer(struct ftrace *ftrace)
{
	char *who __autofree = xasprintf("on this kernel the %s tracer",
					 ftrace->config->tracer);

	return borrow_top(ftrace, who);
}

/* This is for a user who cannot have a private instance. */
static int take_top_for_user(struct ftrace *ftrace)
{
	char *unwritable __autofree =
		find_unwritable_setting(top_instance()->path);
	struct strings usable = {};
	int err;

	if (unwritable)
		list_writable_instances(&usable);
	err = usable.count ?
		      fail("this user cannot write to %s, but can record with -B %s",
			   unwritable, usable.items[0]) :
		      borrow_top(ftrace, "this user");
	strings_free(&usable);
	if (!err)
		note("this user cannot write to a new ftrace instance, so the top one is used");
	return err;
}

static int take_instance(struct ftrace *ftrace)
{
	const struct ftrace_config *config = ftrace->config;
	struct instance *instance = &ftrace->instance;

	if (config->instance) {
		if (open_writable(ftrace, streq(config->instance, "top") ?
						  "" :
						  config->instance))
			return -1;
		if (config->tracer &&
		    !tracer_works_in(instance, config->tracer))
			return fail(
				"on this kernel the %s tracer runs only in the top instance; leave out -B",
				config->tracer);
		return 0;
	}

	if (!may_make_instances())
		return take_top_for_user(ftrace);
	if (instance_open_private(instance, &ftrace->log, config->keep))
		return -1;
	ftrace->is_private = !config->tracer ||
			     tracer_works_in(instance, config->tracer);
	if (ftrace->is_private)
		return 0;
	undo_all(&ftrace->log);
	instance_close(instance);
	return take_top_for_tracer(ftrace);
}

/*
 * Call this before turning tracing off. Flight recorders freeze when the top
 * instance's tracing_on becomes 0, unless a ringtap has claimed the file.
 */
static void claim_switch(struct ftrace *ftrace)
{
	if (!*ftrace->instance.name && ftrace->switch_fd < 0 && top_is_on())
		ftrace->switch_fd = top_claim_switch();
}

int ftrace_switch(struct ftrace *ftrace, bool on)
{
	int err;

	if (!on)
		claim_switch(ftrace);
	err = instance_switch(&ftrace->instance, on);
	if (on)
		close_fd(&ftrace->switch_fd);
	return err;
}

/*
 * Set these explicitly, because a new instance inherits the top instance's
 * options.
 */
static int set_basics(const struct instance *instance,
		      const struct ftrace_config *config)
{
	if (instance_set(instance, "tracing_on", "0") ||
	    instance_set(instance, "options/block", "0") ||
	    instance_set(instance, "options/overwrite", "1") ||
	    instance_set_wake_percent(instance, WAKE_PERCENT))
		return -1;
	/*
	 * With pause-on-trace, events are dropped uncounted while `trace` is
	 * open.
	 */
	if (instance_has(instance, "options/pause-on-trace") &&
	    instance_set(instance, "options/pause-on-trace", "0"))
		return -1;
	if (instance->is_new &&
	    instance_has(instance, "options/userstacktrace") &&
	    instance_set(instance, "options/userstacktrace", "0"))
		return -1;
	if (!instance->is_new && !config->event_stacks)
		return 0;
	return instance_set_number(instance, "options/stacktrace",
				   config->event_stacks);
}

static int set_page_size(const struct instance *instance, u64 wanted,
			 struct trace *trace)
{
	const char *file = PAGE_SIZE_FILE;
	struct buf value __autobuf = {};
	int err;

	if (wanted &&
	    instance_set_number(instance, file, round_up(wanted, KIB) / KIB))
		return -1;

	trace->page_size = instance_get(instance, file, &value) ?
				   (u32)getpagesize() :
				   strtoul(value.data, NULL, 10) * KIB;
	err = instance_read(instance, "events/header_page",
			    &trace->texts[TEXT_HEADER_PAGE]);
	return err ? fail_with(err, "cannot read %s/events/header_page",
			       instance->path) :
		     0;
}

static int set_pids(const struct instance *instance,
		    const struct ftrace_config *config)
{
	bool has_functions = instance_has(instance, "set_ftrace_pid");

	if (instance_set_number(instance, "options/event-fork",
				config->follow_children) ||
	    instance_set_pids(instance, "set_event_pid", &config->pids))
		return -1;
	if (!has_functions || !config->tracer)
		return 0;
	return instance_set_number(instance, "options/function-fork", config->follow_children) ?:
		       instance_set_pids(instance, "set_ftrace_pid",
					 &config->pids);
}

/*
 * A kernel without this file stores no user memory, so it satisfies a request
 * for 0.
 */
static int set_syscall_bytes(const struct instance *instance, u64 bytes)
{
	if (instance_has(instance, USER_BYTES_FILE))
		return instance_set_number(instance, USER_BYTES_FILE, bytes);
	return bytes ? fail("--syscall-bytes needs Linux 6.19 or later") : 0;
}

static void init_ftrace(struct ftrace *ftrace, struct ftrace_config *config)
{
	/* Root does not trust a copy that another user has made. */
	struct undo_copy *copy = geteuid() ? NULL : &ftrace->copy.steps;

	*ftrace = (struct ftrace){
		.config = config,
		.copy.steps.add = journal_copy_add,
		.copy.log = { .journal = &ftrace->journal, .is_last = true },
		/*
		 * Make no journal copy when only reading a buffer: creating the
		 * copy's instance raises events, which would end up in that
		 * buffer.
		 */
		.log = { .journal = &ftrace->journal,
			 .copy = config->as_found ? NULL : copy },
		.probes.log = { .journal = &ftrace->journal, .is_last = true },
		.hooks = { .log = { .journal = &ftrace->journal,
				    .copy = copy,
				    .is_last = true },
			   .claim_fd = -1 },
		.switch_fd = -1,
		.graph_lock_fd = -1,
	};
	if (journals_replay(false))
		note("cleared what a killed ringtap had left in tracefs");
	journal_open(&ftrace->journal);
}

/*
 * Opens an existing instance for `ringtap extract`. Tracing is off until
 * ftrace_close(), and no other setting changes.
 */
int ftrace_open_as_found(struct ftrace *ftrace, struct ftrace_config *config,
			 struct trace *trace)
{
	const char *name = streq(config->instance, "top") ? "" :
							    config->instance;
	char *path __autofree = tracefs_path("instances/%s", name);
	struct instance *instance = &ftrace->instance;
	struct buf clock __autobuf = {};

	if (access(path, F_OK))
		return fail("there is no ftrace instance '%s'", name);
	init_ftrace(ftrace, config);
	if (instance_open_named(instance, &ftrace->log, name))
		return -1;
	last_boot_read(&ftrace->last_boot, instance);
	claim_switch(ftrace);
	/*
	 * An instance with a backup of the previous boot is read-only, without
	 * tracing_on.
	 */
	if ((instance_has(instance, "tracing_on") &&
	     instance_set(instance, "tracing_on", "0")) ||
	    (config->reads_snapshot && snapshot_buffer_borrow(instance)) ||
	    tracefs_describe_kernel(trace) || set_page_size(instance, 0, trace))
		return -1;

	instance_get(instance, "trace_clock", &clock);
	if (clock_choose(buf_text(&clock), &trace->clock))
		return -1;
	clock_describe(instance, &trace->clock);
	/* The wall clock time at which the previous boot started is unknown. */
	if (ftrace->last_boot.holds_events)
		trace->clock.epoch_ns = 0;
	return 0;
}

static int choose_clock(const struct ftrace *ftrace, struct trace_clock *clock)
{
	char *name __autofree = tracer_choose_clock(&ftrace->instance,
						    ftrace->config);

	return name ? clock_choose(name, clock) : -1;
}

/*
 * Opens and configures the recording's instance, and describes the kernel in
 * @trace. Tracing is off afterwards, and the ring buffer is unchanged.
 */
int ftrace_open(struct ftrace *ftrace, struct ftrace_config *config,
		struct trace *trace)
{
	const struct instance *instance = &ftrace->instance;

	init_ftrace(ftrace, config);

	if (take_instance(ftrace))
		return -1;
	claim_switch(ftrace);
	if (set_basics(instance, config) ||
	    probes_define(&ftrace->probes, &config->requests) ||
	    hooks_set(&ftrace->hooks, instance, config) ||
	    tracefs_describe_kernel(trace) ||
	    choose_clock(ftrace, &trace->clock))
		return -1;
	if (config->page_size && !instance_has(instance, PAGE_SIZE_FILE))
		return fail("--subbuf-size needs Linux 6.8 or later");
	if (config->has_syscall_bytes &&
	    set_syscall_bytes(instance, config->syscall_bytes))
		return -1;
	if (config->has_cpus && instance_set_cpus(instance, &config->cpus))
		return -1;
	if (config->pids.count && set_pids(instance, config))
		return -1;
	return config->cmdlines_size ?
		       set_cmdlines_size(&ftrace->log, config->cmdlines_size) :
		       0;
}

/*
 * Empties the ring buffer and sets its size, page size and clock. Stores the
 * page size and the clock's description in @trace.
 */
int ftrace_reset_ring(struct ftrace *ftrace, struct trace *trace, u64 size)
{
	const struct instance *instance = &ftrace->instance;

	instance_expand_buffers(instance);
	instance_remember_sizes(instance);
	if (set_page_size(instance, ftrace->config->page_size, trace) ||
	    instance_set(instance, "trace_clock", trace->clock.name))
		return -1;
	clock_describe(instance, &trace->clock);

	ftrace->ring_size = round_up(
		max_u64(size, (u64)MIN_RING_PAGES * trace->page_size), KIB);
	return instance_set_size(instance, ftrace->ring_size);
}

/*
 * If @is_direct is set, the module traces the functions and ftrace's tracer
 * stays off.
 */
int ftrace_prepare_tracer(struct ftrace *ftrace, bool is_direct)
{
	if (ftrace->config->no_function_trace &&
	    instance_set(&ftrace->instance, "options/function-trace", "0"))
		return -1;
	if (is_direct)
		return 0;
	return tracer_prepare(&ftrace->instance, ftrace->config, &ftrace->graph_lock_fd) ?:
		       instance_check_options(&ftrace->instance,
					      ftrace->config);
}

/*
 * Call this before opening trace_pipe_raw: the tracer cannot change while it is
 * open.
 */
int ftrace_start_tracer(struct ftrace *ftrace, bool hide_threads)
{
	const struct ftrace_config *config = ftrace->config;

	ftrace->hides_threads = hide_threads && config->tracer &&
				starts_with(config->tracer, "function") &&
				!config->pids.count &&
				in_initial_pid_namespace() &&
				!instance_try_set(&ftrace->instance,
						  "set_ftrace_notrace_pid", "");
	return tracer_start(&ftrace->instance, ftrace->config) ?:
		       instance_set_options(&ftrace->instance, ftrace->config);
}

/*
 * Excludes the calling thread from the function tracer. Storing one page calls
 * more functions than a page can record, so the ring would overflow even if
 * ringtap discarded those events later.
 */
void ftrace_hide_thread(const struct ftrace *ftrace)
{
	char *tid __autofree = xasprintf("%d", gettid());

	if (ftrace->hides_threads)
		instance_append(&ftrace->instance, "set_ftrace_notrace_pid",
				tid, NULL);
}

/*
 * Restores tracefs. Close all readers of the instance first. Does nothing if
 * @ftrace is zeroed.
 */
void ftrace_close(struct ftrace *ftrace, bool keep)
{
	if (!ftrace->config)
		return;
	hooks_reenable(&ftrace->hooks);
	if (keep)
		instance_keep(&ftrace->instance);
	undo_all(&ftrace->log);
	probes_close(&ftrace->probes, keep);
	hooks_close(&ftrace->hooks, keep);
	journal_copy_close(&ftrace->copy, keep);
	instance_close(&ftrace->instance);
	journal_close(&ftrace->journal, keep);
	close_fd(&ftrace->switch_fd);
	close_fd(&ftrace->graph_lock_fd);
	ftrace->config = NULL;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/changes.h"
#include "ftrace/oversize.h"
#include "ftrace/requests.h"
#include "record/description.h"
#include "record/lane_change.h"
#include "record/lane_list.h"
#include "record/memory.h"
#include "record/session_change.h"
#include "util/log.h"
#include "util/units.h"

static int check_settings(const struct ftrace_config *config,
			  const struct ftrace_config *change)
{
	/* Without such limits, other recordings may share the kernel's one depth. */
	if (change->max_graph_depth && !config->max_graph_depth &&
	    !config->graph_functions.count)
		return fail(
			"--max-graph-depth can change only in a recording that was started with it, or with -g");
	if (change->pids.count && !config->pids.count)
		return fail(
			"-P can add tasks only to a recording that was started with -P or -F");
	if (change->pids.count && config->follow_children)
		return fail(
			"-P cannot add tasks to a recording with -c, as ftrace could forget a child that is born meanwhile; start a second recording for them");
	return 0;
}

static int add_pid(const struct instance *instance, const char *file, int pid)
{
	char *text __autofree = xasprintf("%d", pid);
	int err = instance_append(instance, file, text, NULL);

	return err ? fail_with(err, "cannot add %d to %s", pid, file) : 0;
}

/* The steps that undo the recording's own settings undo these too. */
static int change_settings(const struct ftrace *ftrace,
			   const struct ftrace_config *change)
{
	const struct instance *instance = &ftrace->instance;
	bool has_functions = ftrace->config->tracer &&
			     instance_has(instance, "set_ftrace_pid");
	const int *pid;

	vec_for_each(pid, &change->pids)
		if (add_pid(instance, "set_event_pid", *pid) ||
		    (has_functions &&
		     add_pid(instance, "set_ftrace_pid", *pid)))
			return -1;
	if (change->pids.count)
		note("the tasks of -P are recorded in addition to the earlier ones");
	return change->max_graph_depth ?
		       instance_set(top_instance(), "max_graph_depth",
				    change->max_graph_depth) :
		       0;
}

/* A ring that had only markers to carry is smaller than -b. */
static void grow_ring(struct session *session)
{
	u64 size = round_up(session->capture->config.buffer_size, KIB);
	u64 *ring_size = &session->ftrace.ring_size;
	int err;

	if (*ring_size >= size)
		return;
	err = memory_check(size - *ring_size) ?
		      -ENOMEM :
		      capture_grow_ring(session->capture, size);
	if (err) {
		warning("the ring lane keeps a buffer of only %s for each CPU: %s",
			format_size(*ring_size).text,
			err == -ENOTTY ?
				"the loaded module is too old to enlarge it" :
				strerror(-err));
		return;
	}
	session->buffer_size += size - *ring_size;
	*ring_size = size;
}

/* The ring's pages cannot grow without losing its events. */
static void warn_of_large_events(const struct session *session,
				 size_t nr_earlier_classes)
{
	struct strings large = {};

	oversize_list(&session->ftrace, &session->trace, nr_earlier_classes,
		      &large);
	if (large.count)
		note("ftrace would not count events of %s%s that are larger than a ring page of %s",
		     large.items[0], large.count > 1 ? " and others" : "",
		     format_size(session->trace.page_size).text);
	strings_free(&large);
}

static int apply(struct session *session, struct lane_plan *plan)
{
	size_t nr_classes = session->trace.schema.classes.count;
	struct session_output *output = session->output;
	int err;

	/* A kprobe's misses count only while it is enabled. */
	instance_watch_check_all(session->capture->watch);
	if (lanes_place_plan(&session->lanes, plan))
		grow_ring(session);
	if (output->declare(output))
		return -1;
	describe_changes(session, nr_classes);
	err = lanes_apply_plan(&session->lanes, plan);
	warn_of_large_events(session, nr_classes);
	if (plan->awaits_events && !session->used_module)
		warning("without the module, events that appear later are not recorded");
	return err;
}

static void print_result(const struct session *session)
{
	size_t counts[PLACE_DIRECT + 1] = {};
	const struct recorded_event *event;
	struct recorded_events events;

	if (log_is_quiet())
		return;
	lanes_list(&session->lanes, &events);
	vec_for_each(event, &events)
		counts[event->place]++;
	if (session->used_module)
		note("'%s' now has %zu kinds of event on the direct lane and %zu on the ring lane",
		     session->options->name, counts[PLACE_DIRECT],
		     counts[PLACE_RING]);
	else
		note("'%s' now has %zu kinds of event", session->options->name,
		     counts[PLACE_RING]);
	recorded_events_free(&events);
}

/*
 * Checks @change, and makes @plan. @merged is a copy of the recording's
 * configuration, and gets an array of its own with all the requests.
 */
static int prepare(struct session *session, struct ftrace_config *change,
		   struct ftrace_config *merged, struct lane_plan *plan)
{
	const struct ftrace_config *config = &session->options->ftrace;
	struct ftrace *ftrace = &session->ftrace;
	struct event_request *request;

	merged->requests = (struct event_requests){};
	merged->ignore_missing = change->ignore_missing;
	if (check_settings(config, change) ||
	    probes_define(&ftrace->probes, &change->requests))
		return -1;
	vec_for_each(request, &config->requests)
		vec_push(&merged->requests, *request);
	vec_for_each(request, &change->requests)
		vec_push(&merged->requests, request_as_change(request));
	return lane_plan_make(plan, &session->lanes, merged, config->requests.count) ?:
		       hooks_extend(&ftrace->hooks, &ftrace->instance, merged);
}

/*
 * @change has the requests and settings of `ringtap set`. If they are accepted,
 * the recording takes the requests out of @change. If they are refused, this logs
 * the reason, and nothing has changed.
 */
int session_change(struct session *session, struct ftrace_config *change)
{
	struct ftrace_config *config = &session->options->ftrace;
	size_t nr_probes = session->ftrace.probes.lock_fds.count;
	struct ftrace_config merged = *config;
	struct lane_plan plan = {};
	int err = prepare(session, change, &merged, &plan);

	if (err) {
		probes_release(&session->ftrace.probes, nr_probes);
		free(merged.requests.items);
		lane_plan_free(&plan);
		return -1;
	}
	free(config->requests.items);
	config->requests = merged.requests;
	change->requests.count = 0;

	err = apply(session, &plan);
	err |= change_settings(&session->ftrace, change);
	lane_plan_free(&plan);
	requests_drop_outdated(&config->requests);
	if (err)
		warning("the change is incomplete; `ringtap stat` shows what the recording has now");
	else
		print_result(session);
	return err;
}

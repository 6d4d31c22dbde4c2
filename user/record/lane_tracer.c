// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/lane_events.h"
#include "record/lane_tracer.h"
#include "util/log.h"

/*
 * Passes the patterns of -l and -n to the direct lane. Returns 0 or a
 * RINGTAP_REFUSAL_* value. After a refusal, ftrace's function tracer is used
 * instead, and setting that up reports any error in a pattern.
 */
static int add_function_patterns(const struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct capture *capture = lanes->capture;
	char **pattern;
	int err = 0;

	vec_for_each(pattern, &config->functions)
		err = err   ?:
			      capture->ops->add_functions(capture, *pattern,
							  false);
	vec_for_each(pattern, &config->hidden_functions)
		err = err   ?:
			      capture->ops->add_functions(capture, *pattern,
							  true);
	if (err == -EOPNOTSUPP)
		return RINGTAP_REFUSAL_OLD_KERNEL;
	return err ? RINGTAP_REFUSAL_PATTERN : 0;
}

/* The same for function_graph, which needs both of its events on one lane. */
static int list_graph_functions(struct lanes *lanes)
{
	struct function_list *list = &lanes->graph_functions;
	int refusal = lane_ask_direct(lanes, "ftrace", "funcgraph_entry") ?:
			      lane_ask_direct(lanes, "ftrace",
					      "funcgraph_exit");
	bool has_unused_pattern = false;

	if (refusal)
		return refusal;
	if (!function_list_is_supported())
		return RINGTAP_REFUSAL_NO_FPROBE;
	if (function_list_update(list, &lanes->options->ftrace,
				 &has_unused_pattern) ||
	    has_unused_pattern)
		return RINGTAP_REFUSAL_PATTERN;
	return 0;
}

static bool is_tracers_event(const char *name, bool is_graph)
{
	if (!is_graph)
		return streq(name, "function");
	return streq(name, "funcgraph_entry") || streq(name, "funcgraph_exit");
}

/*
 * Adds the classes of the "ftrace" system, which markers, stack traces,
 * trace_printk() and the tracers use.
 */
int lane_tracer_assign(struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	bool is_graph = streq(config->tracer ?: "", "function_graph");
	struct ring_cause cause = { lanes->common_cause ?:
					    tracer_why_ring(config) };
	struct ring_cause no_probe =
		ring_cause_of_refusal(RINGTAP_REFUSAL_NO_PROBE);
	char *folder __autofree = tracefs_path("events/ftrace");
	struct strings names = {};
	int err = tracefs_list_system("ftrace", &names), refusal = 0;
	char **name;

	if (!cause.text)
		refusal = is_graph ? list_graph_functions(lanes) :
				     add_function_patterns(lanes);
	if (refusal)
		cause = ring_cause_of_refusal(refusal);
	vec_for_each(name, &names) {
		int ret = lane_add_event(
			lanes, "ftrace", *name, 0,
			is_tracers_event(*name, is_graph) ? &cause : &no_probe);

		if (ret < 0 && ret != -ENOTDIR)
			err = ret;
		lanes->direct_functions |= ret == RINGTAP_LANE_DIRECT;
	}
	lanes->direct_graph = is_graph && lanes->direct_functions;
	if (config->tracer && cause.text)
		ring_causes_add(&lanes->causes, cause,
				xasprintf("the %s tracer", config->tracer));
	strings_free(&names);
	return err ? fail_with(err, "cannot load the formats in %s", folder) :
		     0;
}

/*
 * Hooks the functions for function_graph that have no hook yet. Call this before
 * each start, and when a module is loaded or unloaded while tracing is on.
 */
int lane_tracer_hook(struct lanes *lanes)
{
	struct function_list *list = &lanes->graph_functions;
	bool has_unused_pattern;
	int err;

	if (!lanes->direct_graph)
		return 0;
	/* At the first start, the list from lane_tracer_assign() is unused. */
	if (!list->addresses.count &&
	    function_list_update(list, &lanes->options->ftrace,
				 &has_unused_pattern))
		return -1;
	err = lanes->capture->ops->add_graph(
		lanes->capture, list->addresses.items, list->addresses.count);
	list->addresses.count = 0;
	return err;
}

/* Call this after each stop, at which the module removes all hooks. */
void lane_tracer_forget_hooks(struct lanes *lanes)
{
	function_list_free(&lanes->graph_functions);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* The ftrace configuration that the user requested on the command line. */
#ifndef RINGTAP_FTRACE_CONFIG_H
#define RINGTAP_FTRACE_CONFIG_H

#include "util/cpus.h"

enum request_kind {
	REQUEST_EVENTS,
	REQUEST_KPROBE,
	REQUEST_UPROBE,
};

/**
 * struct event_request - one -e, --kprobe or --uprobe, with its -f and -R
 * @kind: which of the three options it is
 * @text: the option's argument: an event pattern, or a probe definition
 * @pattern: the event pattern; for a probe, its name once the probe is defined
 * @excluded: the option came after -v
 * @is_optional: --profile added it, and the kernel need not have the event
 * @has_user_stacks: the option came before --user-stacks
 * @filter: all of its -f arguments, joined; or NULL
 * @triggers: its -R arguments
 * @is_change: `ringtap set` has added it to a recording, so a trigger with a '!'
 *             removes one of an earlier request
 */
struct event_request {
	enum request_kind kind;
	const char *text;
	char *pattern;
	bool excluded;
	bool is_optional;
	bool has_user_stacks;
	char *filter;
	struct strings triggers;
	bool is_change;
};

struct event_requests {
	struct event_request *items;
	size_t count;
};

static inline bool requests_have_triggers(const struct event_requests *requests)
{
	const struct event_request *request;

	vec_for_each(request, requests)
		if (request->triggers.count)
			return true;
	return false;
}

struct pids {
	int *items;
	size_t count;
};

/* -B takes this name for the top instance. */
#define TOP_NAME "top"
#define MODULE_COMMAND ":mod:"

/*
 * Each member is an option of `ringtap record`, and is zero if that option is
 * not given. --module has no member: it appends MODULE_COMMAND and the module's
 * name to a function pattern. `ringtap extract` sets @as_found, which means
 * that the instance is only read and is not configured.
 */
struct ftrace_config {
	struct event_requests requests;
	bool ignore_missing;
	bool all_formats;
	const char *instance;
	const char *clock;
	u64 buffer_size;
	u64 page_size;
	u64 cmdlines_size;
	bool has_cpus;
	struct cpus cpus;
	struct strings options;
	bool event_stacks;
	bool user_stacks;
	/* No event came before --user-stacks. */
	bool user_stacks_for_all;
	bool has_syscall_bytes;
	u64 syscall_bytes;
	bool is_profiled;
	/* The number of -H options, which are in &record_options.profile. */
	size_t nr_hooks;
	bool keep;
	bool as_found;
	/* With @as_found, the snapshot buffer is read instead of the live one. */
	bool reads_snapshot;

	const char *tracer;
	struct strings functions;
	struct strings graph_functions;
	struct strings hidden_functions;
	const char *max_graph_depth;
	bool function_stacks;
	bool no_function_trace;
	bool no_ftrace_at_all;

	struct pids pids;
	bool follow_children;
	/* -v came before this -B. To `ringtap set`, that means to remove the instance. */
	bool is_negated;
};

struct ftrace_configs {
	struct ftrace_config *items;
	size_t count;
};

#endif /* RINGTAP_FTRACE_CONFIG_H */

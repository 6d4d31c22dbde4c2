/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user wants of ftrace. */
#ifndef RINGTAP_FTRACE_CONFIG_H
#define RINGTAP_FTRACE_CONFIG_H

#include "util/cpus.h"

enum request_kind {
	REQUEST_EVENTS,
	REQUEST_KPROBE,
	REQUEST_UPROBE,
};

/**
 * struct event_request - one -e, --kprobe or --uprobe, and what follows it
 * @kind: which of them
 * @text: the pattern, or the probe's definition
 * @pattern: the pattern; for a probe, its name once it is defined
 * @excluded: it came after -v
 * @filter: all of its -f, joined; or NULL
 * @triggers: its -R
 */
struct event_request {
	enum request_kind kind;
	const char *text;
	char *pattern;
	bool excluded;
	char *filter;
	struct strings triggers;
};

struct event_requests {
	struct event_request *items;
	size_t count;
};

#define MODULE_COMMAND ":mod:"

/*
 * Each member is an option of `ringtap record`, and zero if that is not given.
 * --module shows as MODULE_COMMAND and its name after a function's pattern.
 * @as_found is for `extract`: the instance is only read, and not set up.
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
	bool has_syscall_bytes;
	u64 syscall_bytes;
	bool keep;
	bool as_found;

	const char *tracer;
	struct strings functions;
	struct strings graph_functions;
	struct strings hidden_functions;
	const char *max_graph_depth;
	bool function_stacks;
	bool no_function_trace;
	bool no_ftrace_at_all;

	VEC(int) pids;
	bool follow_children;
};

#endif /* RINGTAP_FTRACE_CONFIG_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `ringtap analyze` that shape the answer. */
#ifndef RINGTAP_ANALYSIS_COMMON_QUERY_H
#define RINGTAP_ANALYSIS_COMMON_QUERY_H

#include "analysis/common/task_choice.h"
#include "model/time_range.h"

enum answer_form {
	FORM_TEXT,
	FORM_JSON,
	FORM_FOLDED,
};

/**
 * struct query - what the user asked for
 * @paths: the traces
 * @merged_paths: if @paths is only a name for several merged traces, their paths
 * @is_live: the trace was recorded for this question, so it lacks no events
 * @is_temporary: the trace is removed after the answer
 * @salvage: skip damaged parts of the traces
 * @tasks: --task; the pass marks the patterns that it finds
 * @command_pid: with -F, the process of the command; otherwise 0
 * @cpus: the CPUs of --cpu, or NULL for all
 * @range: --from and --to
 * @architecture: --arch, or NULL
 * @functions: the patterns of -l
 * @hidden_functions: the patterns of -n
 * @graph_functions: the patterns of -g
 * @form: how to print the answer
 * @histogram: add each row's distribution
 * @top: the largest number of rows to print, or 0 for all
 */
struct query {
	struct strings paths;
	const struct strings *merged_paths;
	bool is_live;
	bool is_temporary;
	bool salvage;

	struct task_choice *tasks;
	s32 command_pid;
	const struct cpus *cpus;
	struct time_range range;
	const char *architecture;
	struct strings functions;
	struct strings hidden_functions;
	struct strings graph_functions;

	enum answer_form form;
	bool histogram;
	u64 top;
};

/* Returns true if the question is about some tasks, and not about all. */
static inline bool query_has_tasks(const struct query *query)
{
	return query->tasks->patterns.count || query->command_pid;
}

#endif /* RINGTAP_ANALYSIS_COMMON_QUERY_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens several stored traces as one input, merged by time.
 * Documentation/merging.rst has the rules.
 */
#ifndef RINGTAP_MERGE_MERGE_H
#define RINGTAP_MERGE_MERGE_H

#include "format/format.h"

/**
 * struct trace_list - the traces that a command is to read
 * @arguments: what the user has named: traces, or folders of traces
 * @output: The format that they are converted to. It is NULL if they are only
 *          printed, which has the effect of FORMAT_KEEPS_INPUTS_APART.
 * @instances: Empty, unless the traces are the instances of one recording. Then it has
 *             the instance's name for each argument, and "" for the top one. The result
 *             is one machine, in which each instance keeps its clock.
 * @times: NULL, or one item for each of @arguments
 */
struct trace_list {
	struct strings arguments;
	const struct format *output;
	struct strings instances;
	const struct time_options *times;
};

struct input *open_traces(const struct trace_list *list,
			  const struct input_options *options);
int traces_complement_each_other(const struct trace_list *list, bool salvage);
bool traces_are_all_ctf(const struct trace_list *list);
char *trace_list_label(const struct trace_list *list);
bool input_had_context(const struct input *input);
void input_add_symbols(struct input *input, const struct buf *kallsyms);
void print_cpu_counts(const struct input *input, struct buf *out);

#endif /* RINGTAP_MERGE_MERGE_H */

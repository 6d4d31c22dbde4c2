// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "format/ctf/reader.h"
#include "merge/clocks.h"
#include "merge/instances.h"
#include "merge/merge.h"
#include "merge/part.h"
#include "merge/scan.h"
#include "merge/streams.h"
#include "merge/texts.h"
#include "util/path.h"

static void free_instance(struct part_instance *instance)
{
	struct part_stream *stream;

	vec_for_each(stream, &instance->streams)
		free(stream->class_ids.items);
	free(instance->streams.items);
	free(instance->name);
}

static void close_merge(struct input *input)
{
	struct merge *merge = container_of(input, struct merge, input);
	struct part_instance *instance;
	struct argument *argument;
	struct machine **machine;
	struct part *part;

	merge_free_streams(merge);
	vec_for_each(instance, &merge->instances)
		free_instance(instance);
	vec_for_each(machine, &merge->machines) {
		trace_free(&(*machine)->trace);
		free(*machine);
	}
	vec_for_each(part, &merge->parts) {
		part_close(merge, part);
		free(part->path);
	}
	vec_for_each(argument, &merge->arguments)
		free(argument->name);
	free(merge->instances.items);
	free(merge->machines.items);
	free(merge->parts.items);
	free(merge->arguments.items);
	trace_free(&input->trace);
	free(merge);
}

static void add_argument(struct merge *merge, const char *text)
{
	struct strings paths = {};
	char **path;

	format_add_traces(&paths, text);
	vec_for_each(path, &paths)
		vec_push(&merge->parts,
			 (struct part){ *path, merge->arguments.count });
	free(paths.items);
	vec_push(&merge->arguments, (struct argument){ path_last_name(text) });
}

static int join_parts(struct merge *merge)
{
	if (merge_choose_clock(merge) || merge_describe(merge) ||
	    merge_choose_instances(merge))
		return -1;
	merge_add_streams(merge);
	snprintf(merge->input.format, sizeof(merge->input.format),
		 "%zu traces, merged", merge->parts.count);
	return 0;
}

static struct merge *new_merge(const struct trace_list *list,
			       const struct input_options *options)
{
	struct merge *merge = xzalloc(sizeof(*merge));
	char **argument;
	size_t i;

	*merge = (struct merge){ { .options = *options, .close = close_merge },
				 list->output,
				 list->instances.items };
	trace_init(&merge->input.trace);
	merge->input.trace.schema.style = options->style;
	vec_for_each(argument, &list->arguments)
		add_argument(merge, *argument);
	for (i = 0; list->times && i < merge->arguments.count; i++)
		merge->arguments.items[i].times = list->times[i];
	return merge;
}

/* Opens the traces of @list as one. Returns NULL after a message. */
struct input *open_traces(const struct trace_list *list,
			  const struct input_options *options)
{
	struct merge *merge = new_merge(list, options);
	int err = merge->parts.count > 1 || merge->instance_names ?
			  merge_scan(merge) :
			  0;
	struct input *result = NULL;

	/* If all traces are empty, the first stands for them. */
	if (!err && !merge->machines.count)
		result = part_open_trace(merge, merge->parts.items, options);
	else if (!err && !join_parts(merge))
		return &merge->input;
	close_merge(&merge->input);
	return result;
}

/*
 * Tells whether some traces of one boot cover the same time with different events,
 * as those of the kernel and of a program do. Chunks and snapshots do not. Returns
 * 1 or 0, or -1 after a message.
 */
int traces_complement_each_other(const struct trace_list *list, bool salvage)
{
	const struct input_options options = { .salvage = salvage,
					       .is_silent = true,
					       .work = "reading" };
	struct merge *merge = new_merge(list, &options);
	int ret = merge_scan(merge);

	if (!ret && merge->machines.count == 1)
		ret = merge_has_complementary_parts(merge);
	close_merge(&merge->input);
	return ret;
}

/* Returns true if @list has only ringtap's own CTF, which has a style to keep. */
bool traces_are_all_ctf(const struct trace_list *list)
{
	struct strings paths = {};
	bool are_ctf = true;
	char **path;

	vec_for_each(path, &list->arguments)
		format_add_traces(&paths, *path);
	vec_for_each(path, &paths)
		are_ctf &= ctf_is_trace(*path);
	strings_free(&paths);
	return are_ctf;
}

/* Returns the arguments as one text, for messages. The caller frees it. */
char *trace_list_label(const struct trace_list *list)
{
	struct buf label = {};
	char **argument;

	vec_for_each(argument, &list->arguments)
		buf_printf(&label, "%s%s", label.data ? " + " : "", *argument);
	return label.data;
}

/* Returns NULL if @input is a single trace. */
static const struct merge *to_merge(const struct input *input)
{
	return input->close == close_merge ?
		       container_of(input, const struct merge, input) :
		       NULL;
}

/* Returns true if a trace that open_traces() has opened has items of --context. */
bool input_had_context(const struct input *input)
{
	struct event_class **class;

	vec_for_each(class, &input->trace.schema.classes)
		if ((*class)->context)
			return true;
	return to_merge(input) && to_merge(input)->drops_context;
}

static void add_symbols(struct trace *trace, const struct buf *kallsyms)
{
	struct buf *own = &trace->texts[TEXT_KALLSYMS], all = {};

	buf_printf(&all, "%s\n%s", buf_text(kallsyms), buf_text(own));
	buf_free(own);
	*own = all;
}

/* Adds @kallsyms to the symbols of each machine in @input, which is from open_traces(). */
void input_add_symbols(struct input *input, const struct buf *kallsyms)
{
	const struct merge *merge = to_merge(input);
	struct machine **machine;

	add_symbols(&input->trace, kallsyms);
	if (merge)
		vec_for_each(machine, &merge->machines)
			add_symbols(&(*machine)->trace, kallsyms);
}

/* Adds the first lines of a report: one for each argument, as in trace-cmd. */
void print_cpu_counts(const struct input *input, struct buf *out)
{
	const struct merge *merge = to_merge(input);
	const struct argument *argument;
	size_t width = 0;

	if (!merge || merge->arguments.count == 1) {
		buf_printf(out, "cpus=%u\n", input->trace.nr_cpus);
		return;
	}
	vec_for_each(argument, &merge->arguments)
		width = max_u64(width, strlen(argument->name));
	vec_for_each(argument, &merge->arguments)
		buf_printf(out, "%*s: cpus=%u\n", (int)width, argument->name,
			   argument->nr_cpus);
}

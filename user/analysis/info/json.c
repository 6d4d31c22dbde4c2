// SPDX-License-Identifier: GPL-2.0-only
/* Prints the output of `ringtap info --json`. */
#include "analysis/info/overview.h"
#include "util/json.h"

static void add_counts(struct json_object *object,
		       const struct cpu_stats *counts)
{
	json_add_u64(object, "events", counts->events);
	json_add_u64(object, "bytes", counts->bytes);
	json_add_u64(object, "lost", counts->lost);
	json_add_u64(object, "gaps", counts->gaps);
}

static void add_cpus(struct json_object *list, const struct overview *overview)
{
	u32 cpu;

	for (cpu = 0; cpu < overview->input->trace.nr_cpus; cpu++) {
		struct json_object *item = json_append_object(list);

		json_add_u64(item, "cpu", cpu);
		add_counts(item, &overview->stats->cpus[cpu]);
	}
}

static void add_instances(struct json_object *list,
			  const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	size_t i;

	for (i = 0; i <= trace->instances.count; i++) {
		struct json_object *item = json_append_object(list);

		json_add_text(item, "name", overview_instance_name(trace, i));
		json_add_text(item, "clock", trace_clock_of(trace, i)->name);
		json_add_u64(item, "events", overview->stats->instances[i]);
	}
}

static void add_classes(struct json_object *list,
			const struct overview *overview)
{
	const struct event_count *count;

	vec_for_each(count, &overview->stats->classes) {
		const struct event_class *class =
			schema_find(&overview->input->trace.schema, count->id);
		struct json_object *item = json_append_object(list);

		json_add_text(item, "system", class->system);
		json_add_text(item, "name", class->name);
		json_add_u64(item, "events", count->events);
	}
}

static void add_tasks(struct json_object *list, const struct overview *overview)
{
	const struct event_count *count;

	vec_for_each(count, &overview->stats->tasks) {
		struct json_object *item = json_append_object(list);

		json_add_text(item, "name", count->task_name);
		json_add_s64(item, "tid", count->id);
		json_add_u64(item, "events", count->events);
	}
}

static void add_time_or_null(struct json_object *object, const char *key,
			     u64 time)
{
	if (time)
		json_add_u64(object, key, time);
	else
		json_add_null(object, key);
}

static void add_losses(struct json_object *list,
		       const struct overview *overview)
{
	const struct loss_location *location;

	vec_for_each(location, &overview->stats->losses) {
		struct json_object *item = json_append_object(list);

		json_add_text(item, "instance",
			      overview_instance_name(&overview->input->trace,
						     location->instance));
		add_time_or_null(item, "after", location->after);
		add_time_or_null(item, "before", location->before);
		json_add_u64(item, "cpu", location->cpu);
		json_add_u64(item, "lost", location->loss.count);
		json_add_bool(item, "gap", location->loss.gap);
	}
}

static void add_rate(struct json_object *rate, const struct trace_stats *stats)
{
	struct json_object *events;
	struct chart chart;
	size_t i;

	overview_make_chart(&chart, stats);
	json_add_u64(rate, "step", chart.column_time);
	events = json_add_array(rate, "events");
	for (i = 0; i < chart.nr_columns; i++)
		json_append_u64(events, chart.events[i]);
}

void overview_print_json(const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct trace_stats *stats = overview->stats;
	struct json_object *root = json_new_object();

	json_add_text(root, "path", overview->path);
	json_add_text(root, "format", overview->input->format);
	json_add_text(root, "kernel", buf_text(&trace->texts[TEXT_UNAME]));
	json_add_text(root, "clock", trace->clock.name);
	json_add_text(root, "time_unit",
		      trace->clock.frequency ? "ns" : "ticks");
	json_add_bool(root, "latency_report", trace->texts[TEXT_LATENCY].size);
	json_add_bool(root, "ends_early", trace->ends_early);
	json_add_u64(root, "first", stats->first);
	json_add_u64(root, "last", stats->last);
	json_add_u64(root, "duration", stats->last - stats->first);
	add_counts(root, &stats->all);
	json_add_u64(root, "ftrace_lost", overview_ftrace_lost(trace));
	add_cpus(json_add_array(root, "cpus"), overview);
	add_instances(json_add_array(root, "instances"), overview);
	add_classes(json_add_array(root, "by_event"), overview);
	add_tasks(json_add_array(root, "by_task"), overview);
	add_losses(json_add_array(root, "losses"), overview);
	add_rate(json_add_object(root, "rate"), stats);
	json_print(root);
}

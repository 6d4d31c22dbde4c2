// SPDX-License-Identifier: GPL-2.0-only
/* An overview for programs. */
#include "sink/overview.h"

static void json_text(struct buf *out, const char *key, const char *text)
{
	buf_printf(out, "\"%s\": ", key);
	buf_add_json(out, text);
	buf_puts(out, ", ");
}

static void json_item(struct buf *out, size_t index)
{
	buf_puts(out, index ? ",\n  {" : "\n  {");
}

static void json_time(struct buf *out, const char *key, u64 time)
{
	if (time)
		buf_printf(out, "\"%s\": %llu, ", key, time);
	else
		buf_printf(out, "\"%s\": null, ", key);
}

static void json_counts(struct buf *out, const struct census_cpu *counts)
{
	buf_printf(
		out,
		"\"events\": %llu, \"bytes\": %llu, \"lost\": %llu, \"gaps\": %llu",
		counts->events, counts->bytes, counts->lost, counts->gaps);
}

static void json_rankings(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	const struct census_count *count;
	size_t i;

	buf_puts(out, ",\n \"instances\": [");
	for (i = 0; i <= trace->instances.count; i++) {
		json_item(out, i);
		json_text(out, "name", overview_instance_name(trace, i));
		json_text(out, "clock", trace_clock_of(trace, i)->name);
		buf_printf(out, "\"events\": %llu}", census->instances[i]);
	}
	buf_puts(out, "],\n \"by_event\": [");
	vec_for_each(count, &census->classes) {
		const struct event_class *class = schema_find(&trace->schema,
							      count->id);

		json_item(out, count - census->classes.items);
		json_text(out, "system", class->system);
		json_text(out, "name", class->name);
		buf_printf(out, "\"events\": %llu}", count->events);
	}
	buf_puts(out, "],\n \"by_task\": [");
	vec_for_each(count, &census->tasks) {
		json_item(out, count - census->tasks.items);
		json_text(out, "name", overview_task_name(overview, count->id));
		buf_printf(out, "\"tid\": %lld, \"events\": %llu}", count->id,
			   count->events);
	}
	buf_puts(out, "]");
}

static void json_timeline(struct buf *out, const struct overview *overview)
{
	const struct census *census = overview->census;
	const struct census_loss *place;
	struct chart chart;
	size_t i;

	buf_puts(out, ",\n \"losses\": [");
	vec_for_each(place, &census->losses) {
		json_item(out, place - census->losses.items);
		json_text(out, "instance",
			  overview_instance_name(&overview->input->trace,
						 place->instance));
		json_time(out, "after", place->after);
		json_time(out, "before", place->before);
		buf_printf(out, "\"cpu\": %u, \"lost\": %llu, \"gap\": %s}",
			   place->cpu, place->loss.count,
			   place->loss.gap ? "true" : "false");
	}
	overview_make_chart(&chart, census);
	buf_printf(out, "],\n \"rate\": {\"step\": %llu, \"events\": [",
		   chart.column_time);
	for (i = 0; i < chart.nr_columns; i++)
		buf_printf(out, "%s%llu", i ? ", " : "", chart.events[i]);
	buf_puts(out, "]}");
}

void overview_print_json(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	u32 cpu;

	buf_puts(out, "{");
	json_text(out, "path", overview->path);
	json_text(out, "format", overview->input->format);
	json_text(out, "kernel", buf_text(&trace->texts[TEXT_UNAME]));
	json_text(out, "clock", trace->clock.name);
	json_text(out, "time_unit", trace->clock.frequency ? "ns" : "ticks");
	buf_printf(out, "\"latency_report\": %s, \"ends_early\": %s,\n ",
		   trace->texts[TEXT_LATENCY].size ? "true" : "false",
		   trace->ends_early ? "true" : "false");
	buf_printf(out,
		   "\"first\": %llu, \"last\": %llu, \"duration\": %llu,\n ",
		   census->first, census->last, census->last - census->first);
	json_counts(out, &census->all);
	buf_printf(out, ", \"ftrace_lost\": %llu,\n \"cpus\": [",
		   overview_ftrace_lost(trace));
	for (cpu = 0; cpu < trace->nr_cpus; cpu++) {
		json_item(out, cpu);
		buf_printf(out, "\"cpu\": %u, ", cpu);
		json_counts(out, &census->cpus[cpu]);
		buf_puts(out, "}");
	}
	buf_puts(out, "]");
	json_rankings(out, overview);
	json_timeline(out, overview);
	buf_puts(out, "}\n");
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "sink/overview.h"
#include "util/units.h"

#define CHART_COLUMNS 64
#define CHART_ROWS 6

struct time_text {
	char text[32];
};

static struct time_text format_time(const struct trace *trace, u64 time)
{
	struct time_text out;

	if (trace->clock.frequency)
		snprintf(out.text, sizeof(out.text), "%llu.%09llu",
			 time / NS_PER_S, time % NS_PER_S);
	else
		snprintf(out.text, sizeof(out.text), "%llu", time);
	return out;
}

static const char *task_name(const struct overview *overview, s64 tid)
{
	return task_names_find(overview->names, (s32)tid) ?:
		       (tid ? "<...>" : "<idle>");
}

static const char *instance_name(const struct trace *trace, u32 instance)
{
	return instance ? trace->instances.items[instance - 1].name : "";
}

/* A full page has no room for the count of a loss, but the statistics have it. */
static u64 lost_by_statistics(const struct trace *trace)
{
	static const char *const keys[] = { "\noverrun: ", "\ncommit overrun: ",
					    "\ndropped events: " };
	const struct buf *stats = &trace->texts[TEXT_CPU_STATS];
	const char *value;
	size_t at, i;
	u64 sum = 0;

	for (at = 0; at < stats->size; at += strlen(stats->data + at) + 1)
		for (i = 0; i < ARRAY_SIZE(keys); i++) {
			value = strstr(stats->data + at, keys[i]);
			if (value)
				sum += strtoull(value + strlen(keys[i]), NULL,
						10);
		}
	return sum;
}

static void print_name(struct buf *out, const char *name)
{
	buf_add_visible(out, name, strlen(name), "");
}

static void print_line(struct buf *out, const char *label, const char *text)
{
	buf_printf(out, "%-10s ", label);
	print_name(out, text);
	buf_puts(out, "\n");
}

/* Its heading has the tracer, the latency and the task. */
static void print_latency(struct buf *out, const struct buf *report)
{
	static const char *const keys[] = { "tracer: ", "latency: ", "task: " };
	size_t i;

	print_line(
		out, "Content:",
		"the text report of a latency tracer, which `ringtap report` prints");
	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *line = strstr(report->data, keys[i]);
		char *text __autofree =
			line ? xstrndup(line, strcspn(line, "\n")) : NULL;

		if (text)
			print_line(out, "", text);
	}
}

static void print_totals(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	u64 duration = census->last - census->first;

	if (census->all.events)
		buf_printf(out, "%-10s %s %s, from %s to %s\n",
			   "Duration:", format_time(trace, duration).text,
			   trace->clock.frequency ? "s" : "ticks",
			   format_time(trace, census->first).text,
			   format_time(trace, census->last).text);
	buf_printf(out, "%-10s %llu, in %s", "Events:", census->all.events,
		   format_size(census->all.bytes).text);
	if (duration && trace->clock.frequency)
		buf_printf(out, ", %.0f a second",
			   (double)census->all.events * NS_PER_S /
				   (double)duration);
	buf_printf(out, "\n%-10s %llu", "Lost:", census->all.lost);
	if (census->all.gaps)
		buf_printf(out, ", and an unknown number in %llu place%s",
			   census->all.gaps, census->all.gaps == 1 ? "" : "s");
	if (census->all.gaps && lost_by_statistics(trace) > census->all.lost)
		buf_printf(out, "; ftrace counted %llu in the whole recording",
			   lost_by_statistics(trace));
	buf_puts(out, "\n");
}

static void print_cpus(struct buf *out, const struct overview *overview)
{
	u32 cpu;

	buf_printf(out, "\n%12s %12s %12s  CPU\n", "Events", "Size", "Lost");
	for (cpu = 0; cpu < overview->input->trace.nr_cpus; cpu++) {
		const struct census_cpu *own = &overview->census->cpus[cpu];

		if (own->bytes)
			buf_printf(out, "%12llu %12s %12llu%c %u\n",
				   own->events, format_size(own->bytes).text,
				   own->lost, own->gaps ? '+' : ' ', cpu);
	}
}

static void print_share(struct buf *out, const struct census *census,
			u64 events)
{
	buf_printf(out, "%12llu %5.1f%%  ", events,
		   100.0 * (double)events / (double)census->all.events);
}

static void print_more(struct buf *out, u64 count, size_t listed)
{
	if (count > listed)
		buf_printf(out, "%21sand %llu more\n", "", count - listed);
}

static void print_rankings(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	size_t i;

	if (trace->instances.count)
		buf_printf(out, "\n%12s %6s  Instance\n", "Events", "Share");
	for (i = 0; trace->instances.count && i <= trace->instances.count;
	     i++) {
		print_share(out, census, census->instances[i]);
		print_name(out, i ? instance_name(trace, i) : "(top)");
		buf_puts(out, "\n");
	}

	buf_printf(out, "\n%12s %6s  Event\n", "Events", "Share");
	for (i = 0; i < min_u64(census->classes.count, overview->top); i++) {
		const struct event_class *class = schema_find(
			&trace->schema, census->classes.items[i].id);
		char *name __autofree = xasprintf("%s:%s", class->system,
						  class->name);

		print_share(out, census, census->classes.items[i].events);
		print_name(out, name);
		buf_puts(out, "\n");
	}
	print_more(out, census->classes.count, i);

	buf_printf(out, "\n%12s %6s  Task\n", "Events", "Share");
	for (i = 0; i < min_u64(census->tasks.count, overview->top); i++) {
		print_share(out, census, census->tasks.items[i].events);
		print_name(out, task_name(overview, census->tasks.items[i].id));
		buf_printf(out, "-%lld\n", census->tasks.items[i].id);
	}
	print_more(out, census->tasks.count, i);
}

static void print_losses(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	size_t i;

	buf_printf(out, "\n%12s %6s  When\n", "Lost", "CPU");
	for (i = 0; i < min_u64(census->losses.count, overview->top); i++) {
		const struct census_loss *place = &census->losses.items[i];

		if (place->loss.count)
			buf_printf(out, "%12llu%c", place->loss.count,
				   place->loss.gap ? '+' : ' ');
		else
			buf_printf(out, "%12s ", "unknown");
		buf_printf(
			out, "%6u  from %s to %s", place->cpu,
			place->after ? format_time(trace, place->after).text :
				       "the start",
			place->before ? format_time(trace, place->before).text :
					"the end");
		buf_puts(out, place->instance ? ", in " : "");
		print_name(out, instance_name(trace, place->instance));
		buf_puts(out, "\n");
	}
	print_more(out, census->nr_losses, i);
}

/**
 * struct chart - the rate over time
 * @nr_columns: how many are in use
 * @column_time: how long each lasts
 * @events: in each
 * @has_loss: likewise
 * @most: the most events in one
 */
struct chart {
	size_t nr_columns;
	u64 column_time;
	u64 events[CHART_COLUMNS];
	bool has_loss[CHART_COLUMNS];
	u64 most;
};

static void make_chart(struct chart *chart, const struct census *census)
{
	size_t used = ((census->last - census->first) >> census->slot_shift) +
		      1;
	size_t step = round_up(used, CHART_COLUMNS) / CHART_COLUMNS, i;

	*chart = (struct chart){
		.nr_columns = census->all.events ? round_up(used, step) / step :
						   0,
		.column_time = (u64)step << census->slot_shift,
	};
	for (i = 0; i < used; i++) {
		chart->events[i / step] += census->slots[i];
		chart->has_loss[i / step] |= census->slot_has_loss[i];
		chart->most = max_u64(chart->most, chart->events[i / step]);
	}
}

static void end_row(struct buf *out)
{
	while (out->data[out->size - 1] == ' ')
		buf_resize(out, out->size - 1);
	buf_puts(out, "\n");
}

/* A row has two steps, and a column with any event shows. */
static void print_chart(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	struct time_text last = format_time(trace, census->last);
	struct chart chart;
	size_t row, i;
	double peak;

	make_chart(&chart, census);
	peak = (double)chart.most;
	if (trace->clock.frequency)
		peak *= NS_PER_S / (double)chart.column_time;
	buf_printf(out, "\nEvents %s%s\n",
		   trace->clock.frequency ? "a second" : "in a column",
		   census->nr_losses ? ", with an x where some were lost" : "");
	for (row = CHART_ROWS; row--; end_row(out)) {
		if (row == CHART_ROWS - 1)
			buf_printf(out, "%12.0f |", peak);
		else
			buf_printf(out, "%12s |", "");
		for (i = 0; i < chart.nr_columns; i++) {
			u64 height = round_up(chart.events[i] * 2 * CHART_ROWS,
					      chart.most) /
				     chart.most;

			buf_puts(out, height > 2 * row + 1 ? "#" :
				      height > 2 * row	   ? "." :
							     " ");
		}
	}
	buf_printf(out, "%12d +", 0);
	for (i = 0; i < chart.nr_columns; i++)
		buf_puts(out, chart.has_loss[i] ? "x" : "-");
	buf_printf(out, "\n%14s%-*s %s\n", "",
		   (int)chart.nr_columns - (int)strlen(last.text) - 1,
		   format_time(trace, census->first).text, last.text);
}

void overview_print_text(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct census *census = overview->census;
	const struct buf *uname = &trace->texts[TEXT_UNAME];

	print_line(out, "Trace:", overview->path);
	print_line(out, "Format:", overview->input->format);
	print_line(out, "Kernel:", uname->size ? uname->data : "not recorded");
	buf_printf(out, "%-10s %u CPUs, %u-bit, %s-endian, pages of %s\n",
		   "Machine:", trace->nr_cpus, trace->long_size * 8,
		   trace->is_foreign != RINGTAP_BIG_ENDIAN ? "big" : "little",
		   format_size(trace->page_size).text);
	if (trace->texts[TEXT_LATENCY].size) {
		print_latency(out, &trace->texts[TEXT_LATENCY]);
		return;
	}
	print_line(out, "Clock:", trace->clock.name);
	print_totals(out, overview);

	if (census->all.bytes)
		print_cpus(out, overview);
	if (census->all.events)
		print_rankings(out, overview);
	if (census->nr_losses)
		print_losses(out, overview);
	if (census->last > census->first)
		print_chart(out, overview);
}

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
		json_text(out, "name", instance_name(trace, i));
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
		json_text(out, "name", task_name(overview, count->id));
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
			  instance_name(&overview->input->trace,
					place->instance));
		json_time(out, "after", place->after);
		json_time(out, "before", place->before);
		buf_printf(out, "\"cpu\": %u, \"lost\": %llu, \"gap\": %s}",
			   place->cpu, place->loss.count,
			   place->loss.gap ? "true" : "false");
	}
	make_chart(&chart, census);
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
	buf_printf(out, "\"latency_report\": %s,\n ",
		   trace->texts[TEXT_LATENCY].size ? "true" : "false");
	buf_printf(out,
		   "\"first\": %llu, \"last\": %llu, \"duration\": %llu,\n ",
		   census->first, census->last, census->last - census->first);
	json_counts(out, &census->all);
	buf_printf(out, ", \"ftrace_lost\": %llu,\n \"cpus\": [",
		   lost_by_statistics(trace));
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

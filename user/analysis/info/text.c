// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the text output of `ringtap info`: tables and a chart of the event
 * rate.
 */
#include <stdio.h>

#include "analysis/info/overview.h"
#include "util/units.h"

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

static void print_line(struct buf *out, const char *label, const char *text)
{
	buf_printf(out, "%-10s ", label);
	buf_add_name(out, text);
	buf_puts(out, "\n");
}

/*
 * Prints the tracer, latency and task lines from the latency report's header.
 */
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
	const struct trace_stats *stats = overview->stats;
	u64 duration = stats->last - stats->first;

	if (stats->all.events)
		buf_printf(out, "%-10s %s %s, from %s to %s\n",
			   "Duration:", format_time(trace, duration).text,
			   trace->clock.frequency ? "s" : "ticks",
			   format_time(trace, stats->first).text,
			   format_time(trace, stats->last).text);
	buf_printf(out, "%-10s %llu, in %s", "Events:", stats->all.events,
		   format_size(stats->all.bytes).text);
	if (duration && trace->clock.frequency)
		buf_printf(out, ", %.0f a second",
			   (double)stats->all.events * NS_PER_S /
				   (double)duration);
	buf_printf(out, "\n%-10s %llu", "Lost:", stats->all.lost);
	if (stats->all.gaps)
		buf_printf(out, ", and an unknown number in %llu place%s",
			   stats->all.gaps, stats->all.gaps == 1 ? "" : "s");
	if (stats->all.gaps && overview_ftrace_lost(trace) > stats->all.lost)
		buf_printf(out, "; ftrace counted %llu in the whole recording",
			   overview_ftrace_lost(trace));
	buf_puts(out, "\n");
	if (trace->ends_early)
		print_line(
			out, "End:",
			"the trace ends early, as its recording was cut off; the last events are missing");
}

static void print_cpus(struct buf *out, const struct overview *overview)
{
	u32 cpu;

	buf_printf(out, "\n%12s %12s %12s  CPU\n", "Events", "Size", "Lost");
	for (cpu = 0; cpu < overview->input->trace.nr_cpus; cpu++) {
		const struct cpu_stats *counts = &overview->stats->cpus[cpu];

		if (counts->bytes)
			buf_printf(out, "%12llu %12s %12llu%c %u\n",
				   counts->events,
				   format_size(counts->bytes).text,
				   counts->lost, counts->gaps ? '+' : ' ', cpu);
	}
}

static void print_share(struct buf *out, const struct trace_stats *stats,
			u64 events)
{
	buf_printf(out, "%12llu %5.1f%%  ", events,
		   100.0 * (double)events / (double)stats->all.events);
}

static void print_more(struct buf *out, u64 count, size_t listed)
{
	if (count > listed)
		buf_printf(out, "%21sand %llu more\n", "", count - listed);
}

static void print_rankings(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct trace_stats *stats = overview->stats;
	size_t i;

	if (trace->instances.count)
		buf_printf(out, "\n%12s %6s  Instance\n", "Events", "Share");
	for (i = 0; trace->instances.count && i <= trace->instances.count;
	     i++) {
		print_share(out, stats, stats->instances[i]);
		buf_add_name(out,
			     i ? overview_instance_name(trace, i) : "(top)");
		buf_puts(out, "\n");
	}

	buf_printf(out, "\n%12s %6s  Event\n", "Events", "Share");
	for (i = 0; i < min_u64(stats->classes.count, overview->top); i++) {
		const struct event_class *class =
			schema_find(&trace->schema, stats->classes.items[i].id);
		char *name __autofree = xasprintf("%s:%s", class->system,
						  class->name);

		print_share(out, stats, stats->classes.items[i].events);
		buf_add_name(out, name);
		buf_puts(out, "\n");
	}
	print_more(out, stats->classes.count, i);

	buf_printf(out, "\n%12s %6s  Task\n", "Events", "Share");
	for (i = 0; i < min_u64(stats->tasks.count, overview->top); i++) {
		print_share(out, stats, stats->tasks.items[i].events);
		buf_add_name(out, stats->tasks.items[i].task_name);
		buf_printf(out, "-%lld\n", stats->tasks.items[i].id);
	}
	print_more(out, stats->tasks.count, i);
}

static void print_losses(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct trace_stats *stats = overview->stats;
	size_t i;

	buf_printf(out, "\n%12s %6s  When\n", "Lost", "CPU");
	for (i = 0; i < min_u64(stats->losses.count, overview->top); i++) {
		const struct loss_location *location = &stats->losses.items[i];

		if (location->loss.count)
			buf_printf(out, "%12llu%c", location->loss.count,
				   location->loss.gap ? '+' : ' ');
		else
			buf_printf(out, "%12s ", "unknown");
		buf_printf(out, "%6u  from %s to %s", location->cpu,
			   location->after ?
				   format_time(trace, location->after).text :
				   "the start",
			   location->before ?
				   format_time(trace, location->before).text :
				   "the end");
		buf_puts(out, location->instance ? ", in " : "");
		buf_add_name(out,
			     overview_instance_name(trace, location->instance));
		buf_puts(out, "\n");
	}
	print_more(out, stats->nr_losses, i);
}

static void end_row(struct buf *out)
{
	while (out->data[out->size - 1] == ' ')
		buf_resize(out, out->size - 1);
	buf_puts(out, "\n");
}

/*
 * Each row shows two levels, '.' and '#'. Heights are rounded up, so a column
 * with any event is visible.
 */
static void print_chart(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct trace_stats *stats = overview->stats;
	struct time_text last = format_time(trace, stats->last);
	struct chart chart;
	size_t row, i;
	double peak;

	overview_make_chart(&chart, stats);
	peak = (double)chart.max_events;
	if (trace->clock.frequency)
		peak *= NS_PER_S / (double)chart.column_time;
	buf_printf(out, "\nEvents %s%s\n",
		   trace->clock.frequency ? "a second" : "in a column",
		   stats->nr_losses ? ", with an x where some were lost" : "");
	for (row = CHART_ROWS; row--; end_row(out)) {
		if (row == CHART_ROWS - 1)
			buf_printf(out, "%12.0f |", peak);
		else
			buf_printf(out, "%12s |", "");
		for (i = 0; i < chart.nr_columns; i++) {
			u64 height = round_up(chart.events[i] * 2 * CHART_ROWS,
					      chart.max_events) /
				     chart.max_events;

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
		   format_time(trace, stats->first).text, last.text);
}

void overview_print_text(struct buf *out, const struct overview *overview)
{
	const struct trace *trace = &overview->input->trace;
	const struct trace_stats *stats = overview->stats;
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

	if (stats->all.bytes)
		print_cpus(out, overview);
	if (stats->all.events)
		print_rankings(out, overview);
	if (stats->nr_losses)
		print_losses(out, overview);
	if (stats->last > stats->first)
		print_chart(out, overview);
}

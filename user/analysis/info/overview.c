// SPDX-License-Identifier: GPL-2.0-only
/* Helpers that the text and JSON output of `ringtap info` share. */
#include "analysis/info/overview.h"

const char *overview_instance_name(const struct trace *trace, u32 instance)
{
	return instance ? trace->instances.items[instance - 1].name : "";
}

/*
 * Returns the number of lost events in ftrace's per-CPU statistics. This
 * includes losses that the trace shows only as gaps, because a full page has no
 * room for the count.
 */
u64 overview_ftrace_lost(const struct trace *trace)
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

void overview_make_chart(struct chart *chart, const struct trace_stats *stats)
{
	size_t used = ((stats->last - stats->first) >> stats->slot_shift) + 1;
	size_t step = round_up(used, CHART_COLUMNS) / CHART_COLUMNS, i;

	*chart = (struct chart){
		.nr_columns = stats->all.events ? round_up(used, step) / step :
						  0,
		.column_time = (u64)step << stats->slot_shift,
	};
	for (i = 0; i < used; i++) {
		chart->events[i / step] += stats->slots[i];
		chart->has_loss[i / step] |= stats->slot_has_loss[i];
		chart->max_events = max_u64(chart->max_events,
					    chart->events[i / step]);
	}
}

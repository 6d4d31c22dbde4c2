// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/answer.h"
#include "util/sort.h"

/* Rows beyond --top are dropped once there are this many of them. */
#define SPARE_ROWS 1024

void answer_init(struct answer *answer, const struct layout *layout,
		 const struct scan *scan)
{
	const struct column *column;

	*answer = (struct answer){ layout, scan, scan->query->histogram };
	for (column = layout->columns; column->kind; column++)
		if (column->offset == IN_ROW(durations.p50))
			answer->needs_histograms = true;
}

/* Frees a row that is not in @answer. */
void answer_drop_row(const struct answer *answer, struct row *row)
{
	if (answer->layout->free_row)
		answer->layout->free_row(row);
	durations_free_histogram(&row->durations);
	free(row->durations.by_range);
	free(row->name);
	free(row);
}

static int worst_first(const void *left, const void *right, void *context)
{
	const struct row *a = *(struct row *const *)left;
	const struct row *b = *(struct row *const *)right;
	size_t offset = *(const size_t *)context;
	int order = compare_u64(row_number(b, offset), row_number(a, offset));

	if (order)
		return order;
	return strcmp(a->name, b->name) ?: compare_u64(a->tid, b->tid);
}

/* Sorts the rows, and drops those beyond --top. */
void answer_sort(struct answer *answer)
{
	const struct query *query = answer->scan->query;
	size_t offset = query->form == FORM_FOLDED ?
				answer->layout->folded_offset :
				answer->layout->columns[0].offset;

	if (answer->rows.count)
		qsort_r(answer->rows.items, answer->rows.count,
			sizeof(struct row *), worst_first, &offset);
	while (query->top && answer->rows.count > query->top)
		answer_drop_row(answer,
				answer->rows.items[--answer->rows.count]);
}

/* Takes ownership of @row, to which nothing more will be added. */
void answer_add_row(struct answer *answer, struct row *row)
{
	const struct query *query = answer->scan->query;

	durations_find_percentiles(&row->durations);
	if (query->histogram)
		durations_count_ranges(&row->durations);
	durations_free_histogram(&row->durations);
	answer->longest = max_u64(answer->longest, row->durations.max);
	answer->nr_rows++;
	vec_push(&answer->rows, row);
	if (query->top && answer->rows.count > 2 * query->top + SPARE_ROWS)
		answer_sort(answer);
}

/*
 * Notes an interval that is left out, and that lasted at least from @begin until now.
 * If an edge has cut it, it may be worse than all that the table shows. @format
 * describes it.
 */
void answer_add_cut(struct answer *answer, u64 begin, u32 cpu,
		    const char *format, ...)
{
	u64 ns = scan_cut_length(answer->scan, begin, cpu);
	va_list args;

	if (ns <= answer->longest_cut)
		return;
	answer->longest_cut = ns;
	free(answer->longest_cut_name);
	va_start(args, format);
	answer->longest_cut_name = xvasprintf(format, args);
	va_end(args);
}

static void add_reason(struct buf *line, u64 count, const char *reason)
{
	if (count)
		buf_printf(line, "%s%llu %s", line->size ? ", " : "", count,
			   reason);
}

static void describe_lost_time(const struct scan *scan, struct strings *lines)
{
	u32 cpu, worst = 0;

	for (cpu = 1; cpu < scan->nr_cpus; cpu++)
		if (scan->lost_ns[cpu] > scan->lost_ns[worst])
			worst = cpu;
	if (scan->lost_ns[worst])
		vec_push(
			lines,
			xasprintf(
				"CPU %u lacks %s, which is the most. Totals and shares do not include such time.",
				worst,
				format_duration(scan->lost_ns[worst]).text));
}

/* Adds a sentence to @lines for each thing that the rows do not show. */
void answer_describe_gaps(const struct answer *answer, struct strings *lines)
{
	const struct left_out *left_out = &answer->left_out;
	const struct scan *scan = answer->scan;
	struct buf reasons __autobuf = {};
	char **note;

	if (scan->lost && scan->gaps)
		vec_push(
			lines,
			xasprintf(
				"The trace lacks %llu events, and an unknown number more.",
				scan->lost));
	else if (scan->lost)
		vec_push(
			lines,
			xasprintf(
				"The trace lacks %llu events, which were lost or overwritten.",
				scan->lost));
	else if (scan->gaps)
		strings_add(lines,
			    "The trace lacks an unknown number of events.");
	describe_lost_time(scan, lines);
	if (scan->overlapping)
		vec_push(
			lines,
			xasprintf(
				"The traces overlap in time, so %llu events of a later one were skipped.",
				scan->overlapping));

	add_reason(&reasons, left_out->at_edges, "cut by the start or end");
	add_reason(&reasons, left_out->over_losses, "over a loss");
	add_reason(&reasons, left_out->incomplete, "with an event missing");
	if (reasons.size)
		vec_push(lines, xasprintf("Left out: %s.", reasons.data));
	if (answer->longest_cut > answer->longest)
		vec_push(lines,
			 xasprintf("Longer, but cut: %s for at least %s.",
				   answer->longest_cut_name,
				   format_duration(answer->longest_cut).text));
	vec_for_each(note, &answer->notes)
		strings_add(lines, *note);
}

void answer_free(struct answer *answer)
{
	struct row **row;

	vec_for_each(row, &answer->rows)
		answer_drop_row(answer, *row);
	free(answer->rows.items);
	free(answer->longest_cut_name);
	strings_free(&answer->notes);
}

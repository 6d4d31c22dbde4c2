// SPDX-License-Identifier: GPL-2.0-only
/* Prints an answer as a table for a terminal. */
#include <stdio.h>

#include "analysis/common/answer.h"

#define BAR_WIDTH 40

static void print_cell(struct buf *cell, const struct answer *answer,
		       const struct column *column, const struct row *row)
{
	u64 value = column->kind < COLUMN_TEXT ?
			    row_number(row, column->offset) :
			    0;

	if (column->kind == COLUMN_NUMBER)
		buf_printf(cell, "%llu", value);
	else if (column->kind == COLUMN_TIME)
		buf_puts(cell, format_duration(value).text);
	else if (column->kind == COLUMN_BYTES)
		buf_puts(cell, format_size(value).text);
	else if (column->kind == COLUMN_SHARE)
		buf_printf(cell, "%.1f%%",
			   100.0 * (double)value /
				   (double)(answer->scan->duration ?: 1));
	else
		buf_add_name(cell, row_text(row, column->offset) ?: "");
	if (column->kind == COLUMN_TASK)
		buf_printf(cell, "-%llu", row->tid);
}

/* printf() pads by bytes, and a character of UTF-8 may have several. */
static int count_continuation_bytes(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) == 0x80;
	return count;
}

/*
 * Prints @row, or the headings if @row is NULL. Numbers are aligned right, and
 * text left. A column that is too narrow is widened in @widths.
 */
static void print_line(struct buf *out, const struct answer *answer,
		       const struct row *row, int *widths)
{
	const struct column *column;

	for (column = answer->layout->columns; column->kind; column++) {
		int *width = &widths[column - answer->layout->columns];
		struct buf cell __autobuf = {};
		int extra;

		if (!column->heading)
			continue;
		if (row)
			print_cell(&cell, answer, column, row);
		else
			buf_puts(&cell, column->heading);
		extra = count_continuation_bytes(buf_text(&cell));
		*width = (int)max_u64(*width, cell.size - extra);
		buf_printf(out, "  %*s",
			   column->kind < COLUMN_TEXT ? *width :
							-*width - extra,
			   buf_text(&cell));
	}
	while (out->size && out->data[out->size - 1] == ' ')
		buf_resize(out, out->size - 1);
	buf_puts(out, "\n");
}

static void print_table(struct buf *out, const struct answer *answer)
{
	struct buf trial __autobuf = {};
	int widths[MAX_COLUMNS] = {};
	struct row **row;

	vec_for_each(row, &answer->rows)
		print_line(&trial, answer, *row, widths);
	print_line(out, answer, NULL, widths);
	vec_for_each(row, &answer->rows) {
		print_line(out, answer, *row, widths);
		if (answer->layout->print_below)
			answer->layout->print_below(out, *row);
	}
	if (answer->nr_rows > answer->rows.count)
		buf_printf(out, "  and %llu more; --top N lists more\n",
			   answer->nr_rows - answer->rows.count);
}

static void print_histogram(struct buf *out, const struct row *row)
{
	unsigned int first = duration_range_of(row->durations.min), range;
	unsigned int last = duration_range_of(row->durations.max);
	const u64 *counts = row->durations.by_range;
	u64 highest = 1, bar;

	if (!counts)
		return;
	buf_puts(out, "\n");
	buf_add_name(out, row->name);
	if (row->tid)
		buf_printf(out, "-%llu", row->tid);
	buf_puts(out, ":\n");
	for (range = first; range <= last; range++)
		highest = max_u64(highest, counts[range - first]);
	for (range = first; range <= last; range++) {
		buf_printf(
			out, "%9s to %7s %10llu |",
			format_duration(duration_range_start(range)).text,
			format_duration(duration_range_start(range + 1)).text,
			counts[range - first]);
		/* Rounding up keeps a single slow interval visible. */
		for (bar = round_up(counts[range - first] * BAR_WIDTH,
				    highest) /
			   highest;
		     bar; bar--)
			buf_puts(out, "#");
		buf_puts(out, "\n");
	}
}

static void print_note(struct buf *out, const char *note)
{
	struct buf text __autobuf = {};
	const char *rest, *space;

	buf_add_name(&text, note);
	rest = buf_text(&text);
	while (*note != ' ' && strlen(rest) > LINE_WIDTH &&
	       (space = memrchr(rest, ' ', LINE_WIDTH + 1))) {
		buf_printf(out, "%.*s\n", (int)(space - rest), rest);
		rest = space + 1;
	}
	buf_printf(out, "%s\n", rest);
}

void answer_print_text(const struct answer *answer)
{
	const struct layout *layout = answer->layout;
	struct buf out __autobuf = {};
	struct strings gaps = {};
	struct row **row;
	char **line;

	buf_puts(&out, layout->title);
	if (answer->scan->duration)
		buf_printf(&out, ", in %s",
			   format_duration(answer->scan->duration).text);
	buf_puts(&out, ":\n\n");
	if (answer->rows.count)
		print_table(&out, answer);
	else
		buf_printf(&out, "  no %s\n", layout->intervals);
	if (answer->rows.count && layout->print_after)
		layout->print_after(&out, answer);
	vec_for_each(row, &answer->rows)
		print_histogram(&out, *row);

	answer_describe_gaps(answer, &gaps);
	buf_puts(&out, gaps.count ? "\n" : "");
	vec_for_each(line, &gaps)
		print_note(&out, *line);
	strings_free(&gaps);
	fputs(out.data, stdout);
}

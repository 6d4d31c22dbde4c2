/* SPDX-License-Identifier: GPL-2.0-only */
/* The answer to a question: a table with the worst row first, and its layout. */
#ifndef RINGTAP_ANALYSIS_COMMON_ANSWER_H
#define RINGTAP_ANALYSIS_COMMON_ANSWER_H

#include "analysis/common/durations.h"
#include "analysis/common/scan.h"
#include "util/json.h"

#define MAX_COLUMNS 12
#define LINE_WIDTH 79

/**
 * struct row - the start of each question's structure for a row
 * @name: what the row is about; with --folded, its stack. The row owns it.
 * @tid: for a row about one task, the task's id
 * @durations: the intervals that the row counts
 */
struct row {
	char *name;
	u64 tid;
	struct durations durations;
};

enum column_kind {
	/* These are a u64. */
	COLUMN_NUMBER = 1,
	COLUMN_TIME,
	COLUMN_BYTES,
	/* A time, which is printed as a share of the trace's duration. */
	COLUMN_SHARE,
	/* A char *, which may be NULL. */
	COLUMN_TEXT,
	/* The row's name and tid. */
	COLUMN_TASK,
};

/**
 * struct column - one value of each row
 * @heading: its heading in the text, or NULL to leave it out of the text
 * @key: its key in the JSON, or NULL to leave it out of the JSON
 * @kind: its type, and how it is printed
 * @offset: its place in the row's structure
 */
struct column {
	const char *heading;
	const char *key;
	enum column_kind kind;
	size_t offset;
};

#define IN_ROW(member) offsetof(struct row, member)

#define COUNT_COLUMN                                                     \
	{                                                                \
		"Count", "count", COLUMN_NUMBER, IN_ROW(durations.count) \
	}
#define TOTAL_COLUMN                                                      \
	{                                                                 \
		"Total", "total_ns", COLUMN_TIME, IN_ROW(durations.total) \
	}
#define WORST_COLUMN                                                  \
	{                                                             \
		"Worst", "max_ns", COLUMN_TIME, IN_ROW(durations.max) \
	}
#define PERCENTILE_COLUMNS                                             \
	{ "p99", "p99_ns", COLUMN_TIME, IN_ROW(durations.p99) },       \
	{                                                              \
		"Median", "p50_ns", COLUMN_TIME, IN_ROW(durations.p50) \
	}
#define TASK_COLUMNS                                         \
	{ NULL, "tid", COLUMN_NUMBER, IN_ROW(tid) },         \
		{ NULL, "comm", COLUMN_TEXT, IN_ROW(name) }, \
	{                                                    \
		"Task", NULL, COLUMN_TASK, IN_ROW(name)      \
	}

struct answer;

/**
 * struct layout - how a question's rows are printed; the functions are optional
 * @title: what the table shows
 * @intervals: what a row counts, in the plural
 * @list_key: the key of the rows in the JSON
 * @columns: the rows are sorted by the first one, which must be a u64
 * @folded_offset: the place in a row of the time that --folded prints; 0 if the
 *                 question has no stacks
 * @print_below: adds lines below a row of the text
 * @print_after: adds lines after the table; it has at least one row
 * @add_json: adds values that are not columns
 * @free_row: frees what the question has added to a &struct row
 */
struct layout {
	const char *title;
	const char *intervals;
	const char *list_key;
	struct column columns[MAX_COLUMNS];
	size_t folded_offset;
	void (*print_below)(struct buf *out, const struct row *row);
	void (*print_after)(struct buf *out, const struct answer *answer);
	void (*add_json)(struct json_object *object, const struct row *row,
			 const struct answer *answer);
	void (*free_row)(struct row *row);
};

/**
 * struct answer - what a question has found
 * @layout: how to print it
 * @scan: the pass over the traces
 * @needs_histograms: percentiles or histograms are printed
 * @rows: the finished rows that may still be printed
 * @nr_rows: the number of all finished rows
 * @longest: the longest interval in any finished row
 * @left_out: the intervals that are in no row
 * @longest_cut: the known part of the longest interval that an edge has cut
 * @longest_cut_name: what that interval was about
 * @notes: What the reader must know to read the answer correctly. A note that
 *         begins with a space is a command, and is never broken into lines.
 */
struct answer {
	const struct layout *layout;
	const struct scan *scan;
	bool needs_histograms;
	VEC(struct row *) rows;
	u64 nr_rows;
	u64 longest;
	struct left_out left_out;
	u64 longest_cut;
	char *longest_cut_name;
	struct strings notes;
};

void answer_init(struct answer *answer, const struct layout *layout,
		 const struct scan *scan);
void answer_add_row(struct answer *answer, struct row *row);
void answer_drop_row(const struct answer *answer, struct row *row);
void answer_add_cut(struct answer *answer, u64 begin, u32 cpu,
		    const char *format, ...) __printf(4, 5);
void answer_sort(struct answer *answer);
void answer_free(struct answer *answer);

void answer_print_text(const struct answer *answer);
void answer_print_json(const struct answer *answer);
void answer_print_folded(const struct answer *answer);
void answer_describe_gaps(const struct answer *answer, struct strings *lines);
void folded_add_frame(struct buf *stack, const char *name);

static inline void answer_count(const struct answer *answer, struct row *row,
				u64 ns)
{
	durations_add(&row->durations, ns);
	if (answer->needs_histograms)
		durations_add_to_histogram(&row->durations, ns);
}

static inline u64 row_number(const struct row *row, size_t offset)
{
	return load_u64((const char *)row + offset);
}

static inline const char *row_text(const struct row *row, size_t offset)
{
	return *(char *const *)((const char *)row + offset);
}

#endif /* RINGTAP_ANALYSIS_COMMON_ANSWER_H */

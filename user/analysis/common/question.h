/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface between `ringtap analyze` and one question. */
#ifndef RINGTAP_ANALYSIS_COMMON_QUESTION_H
#define RINGTAP_ANALYSIS_COMMON_QUESTION_H

#include "analysis/common/answer.h"

enum question_flag {
	/* See &scan.is_per_cpu. */
	QUESTION_PER_CPU = 1 << 0,
	/* The events of other tasks do not matter, so -F need not record them. */
	QUESTION_OWN_EVENTS = 1 << 1,
	/* The question is not about tasks, so it has no --task and no -F. */
	QUESTION_NO_TASKS = 1 << 2,
};

/**
 * struct question - one question, which is asked as `ringtap analyze NAME`
 * @name: the word after "analyze"
 * @summary: one line for --help, with no capital letter and no full stop
 * @own_options: the options that only this question has, with spaces between
 *               them; or NULL
 * @flags: bits of &enum question_flag
 * @needs: the events that it needs
 * @layout: how its rows are printed
 * @state_size: the size of the zeroed memory that the functions get as @state
 * @start: makes keys, and adds listeners to @scan
 * @finish: Counts the intervals that are still open, adds the remaining rows to
 *          the answer, and frees the state's members. It is also called after a
 *          failure.
 * @free: Optional. Frees what the rows point to, once they are printed.
 */
struct question {
	const char *name;
	const char *summary;
	const char *own_options;
	unsigned int flags;
	struct needs needs;
	struct layout layout;
	size_t state_size;
	void (*start)(void *state, struct scan *scan, struct answer *answer);
	void (*finish)(void *state);
	void (*free)(void *state);
};

int question_ask(const struct question *question, const struct query *query,
		 open_trace_fn *open);

#endif /* RINGTAP_ANALYSIS_COMMON_QUESTION_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/question.h"
#include "util/log.h"

static void print_answer(struct answer *answer, const struct query *query)
{
	if (!task_choice_warn_of_absent(query->tasks) && !answer->nr_rows &&
	    query->tasks->patterns.count && !answer->longest_cut)
		warning("the trace has no %s of a task that --task selects",
			answer->layout->intervals);
	answer_sort(answer);
	if (query->form == FORM_JSON)
		answer_print_json(answer);
	else if (query->form == FORM_FOLDED)
		answer_print_folded(answer);
	else
		answer_print_text(answer);
}

/* Prints the answer to standard output. After a failure, it prints none. */
int question_ask(const struct question *question, const struct query *query,
		 open_trace_fn *open)
{
	struct scan *scan __autofree = xzalloc(sizeof(*scan));
	void *state __autofree = xzalloc(question->state_size);
	struct answer answer;
	int err;

	scan->query = query;
	scan->needs = &question->needs;
	scan->open = open;
	scan->is_per_cpu = question->flags & QUESTION_PER_CPU;
	answer_init(&answer, &question->layout, scan);
	question->start(state, scan, &answer);
	err = scan_run(scan);
	question->finish(state);
	if (!err)
		print_answer(&answer, query);

	answer_free(&answer);
	if (question->free)
		question->free(state);
	scan_free(scan);
	return err;
}

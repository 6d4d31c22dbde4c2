// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints an answer for flame graph tools. Each line is a stack, outermost frame
 * first and with semicolons between the frames, and then a time in nanoseconds.
 */
#include <stdio.h>

#include "analysis/common/answer.h"
#include "util/log.h"

void folded_add_frame(struct buf *stack, const char *name)
{
	buf_puts(stack, stack->size ? ";" : "");
	for (; *name; name++)
		buf_add(stack, *name == ';' ? ":" : name, 1);
}

void answer_print_folded(const struct answer *answer)
{
	struct strings gaps = {};
	struct row **row;
	char **line;

	vec_for_each(row, &answer->rows) {
		struct buf stack __autobuf = {};

		buf_add_name(&stack, (*row)->name);
		printf("%s %llu\n", buf_text(&stack),
		       row_number(*row, answer->layout->folded_offset));
	}
	/* The format has no place for these. A loss must be seen even with -q. */
	answer_describe_gaps(answer, &gaps);
	vec_for_each(line, &gaps) {
		if (answer->scan->lost || answer->scan->gaps)
			warning("%s", *line);
		else
			note("%s", *line);
	}
	strings_free(&gaps);
}

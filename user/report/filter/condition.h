/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What follows the colon in a filter of `report`, in trace-cmd's syntax.
 * libtraceevent can run these too, but it crashes on many slips of the finger,
 * and takes no number for negative.
 */
#ifndef RINGTAP_REPORT_FILTER_CONDITION_H
#define RINGTAP_REPORT_FILTER_CONDITION_H

#include "util/regex.h"

/* One sign may begin another, so the longer ones come first. */
enum operation {
	OP_MATCHES,
	OP_MISMATCHES,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_GLOB,
	/* Only the ones above take a text. */
	OP_AT_MOST,
	OP_AT_LEAST,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_LESS,
	OP_MORE,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_PLUS,
	OP_MINUS,
	OP_TIMES,
	OP_DIVIDE,
	OP_REMAINDER,
	/* These have no operands, and take the results of earlier steps. */
	OP_NOT,
	OP_AND,
	OP_OR,
};

/* One character in single quotes is both a text and a number. */
struct operand {
	char *field;
	char *text;
	bool is_number;
	bool is_signed;
	u64 number;
};

struct step {
	enum operation operation;
	struct operand left;
	struct operand right;
	regex_t *regex;
};

/* Each step comes after those whose results it takes. */
struct condition {
	struct step *items;
	size_t count;
};

/* Of parentheses and '!'. */
#define MAX_CONDITION_DEPTH 200

/* @start is inside @filter. condition_free() must follow, after a failure too. */
int condition_parse(struct condition *condition, const char *filter,
		    const char *start);
void condition_free(struct condition *condition);

#endif /* RINGTAP_REPORT_FILTER_CONDITION_H */

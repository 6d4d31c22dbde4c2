/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parses the condition of a `report` filter, which is the part after the colon,
 * in trace-cmd's syntax. libtraceevent has its own filter code, but that
 * crashes on many typing errors and does not support negative numbers.
 */
#ifndef RINGTAP_REPORT_FILTER_CONDITION_H
#define RINGTAP_REPORT_FILTER_CONDITION_H

#include "util/regex.h"

/*
 * The parser tries the operators in this order, so "<=" must come before "<",
 * and likewise for every operator that is a prefix of another.
 */
enum operation {
	OP_MATCHES,
	OP_MISMATCHES,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_GLOB,
	/* Only the operators above accept a text operand. */
	OP_LESS_EQUAL,
	OP_GREATER_EQUAL,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_LESS,
	OP_GREATER,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_PLUS,
	OP_MINUS,
	OP_TIMES,
	OP_DIVIDE,
	OP_REMAINDER,
	/* These have no operands. They combine the results of earlier steps. */
	OP_NOT,
	OP_AND,
	OP_OR,
};

extern const char *const condition_operators[OP_NOT];

/*
 * A field name, a text or a number. A single character in single quotes is both
 * a text and a number.
 */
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

/* The steps are in postfix order: an operator follows its operands. */
struct condition {
	struct step *items;
	size_t count;
};

/* The limit on nested parentheses and '!' operators. */
#define MAX_CONDITION_DEPTH 200

/*
 * Parses the condition at @start, which points into @filter. The caller must
 * call condition_free(), also after a failure.
 */
int condition_parse(struct condition *condition, const char *filter,
		    const char *start);
void condition_free(struct condition *condition);

#endif /* RINGTAP_REPORT_FILTER_CONDITION_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "report/filter/describe.h"

#define ALWAYS "TRUE"
#define NEVER "FALSE"

/* Each function here returns a text that the caller frees. */
static char *describe_operand(const struct operand *operand)
{
	if (operand->field)
		return xstrdup(operand->field);
	return operand->is_number ? xasprintf("%lld", (s64)operand->number) :
				    xasprintf("\"%s\"", operand->text);
}

static char *describe_comparison(const struct step *step,
				 struct tep_event *event)
{
	char *left __autofree = describe_operand(&step->left);
	char *right __autofree = describe_operand(&step->right);

	if (!comparison_is_valid(step, event))
		return xstrdup(NEVER);
	return xasprintf("%s %s %s", left, condition_operators[step->operation],
			 right);
}

static char *describe_not(const char *text)
{
	if (streq(text, ALWAYS))
		return xstrdup(NEVER);
	return streq(text, NEVER) ? xstrdup(ALWAYS) : xasprintf("!(%s)", text);
}

/* Leaves out a side that has the same result for every record. */
static char *describe_pair(const char *left, enum operation operation,
			   const char *right)
{
	const char *deciding = operation == OP_AND ? NEVER : ALWAYS;
	const char *neutral = operation == OP_AND ? ALWAYS : NEVER;

	if (streq(left, deciding) || streq(right, neutral))
		return xstrdup(left);
	if (streq(right, deciding) || streq(left, neutral))
		return xstrdup(right);
	return xasprintf("(%s) %s (%s)", left,
			 operation == OP_AND ? "&&" : "||", right);
}

/* Describes the term whose last step is before *@end, and moves *@end to its first step. */
static char *describe_term(const struct step **end, struct tep_event *event)
{
	const struct step *step = --*end;
	char *left __autofree = NULL, *right __autofree = NULL;

	if (step->operation < OP_NOT)
		return describe_comparison(step, event);
	right = describe_term(end, event);
	if (step->operation == OP_NOT)
		return describe_not(right);
	left = describe_term(end, event);
	return describe_pair(left, step->operation, right);
}

char *condition_describe(const struct condition *condition,
			 struct tep_event *event)
{
	const struct step *end;

	if (!condition->count)
		return xstrdup(ALWAYS);
	end = condition->items + condition->count;
	return describe_term(&end, event);
}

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

char *condition_describe(const struct condition *condition,
			 struct tep_event *event)
{
	/* As in condition_matches(), the first is for an empty condition. */
	char *texts[MAX_CONDITION_DEPTH + 3] = {}, **last = texts;
	const struct step *step;

	vec_for_each(step, condition) {
		char *left __autofree = NULL, *right __autofree = NULL;

		if (step->operation < OP_NOT) {
			*++last = describe_comparison(step, event);
		} else if (step->operation == OP_NOT) {
			right = *last;
			*last = describe_not(right);
		} else {
			right = *last--;
			left = *last;
			*last = describe_pair(left, step->operation, right);
		}
	}
	return *last ?: xstrdup(ALWAYS);
}

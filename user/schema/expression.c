// SPDX-License-Identifier: GPL-2.0-only
/*
 * libtraceevent cannot evaluate a single expression. It only does so while it
 * parses a complete format, which can fail for other reasons.
 */
#include <ctype.h>

#include "schema/expression.h"

#define MAX_DEPTH 64
#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const struct binary_op {
	const char *token;
	int precedence;
} binary_ops[] = {
	{ "|", 1 },  { "^", 2 }, { "&", 3 }, { "<<", 4 },
	{ ">>", 4 }, { "+", 5 }, { "-", 5 }, { "*", 6 },
};

static const char *parse_expression(const char *text, u64 *value,
				    int precedence, int depth);

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\n");
}

/*
 * Returns the text after a cast, or @text if no cast starts there. A name in
 * parentheses counts as a cast only if a number or a '(' follows.
 */
static const char *skip_cast(const char *text)
{
	const char *name, *end;

	if (*text != '(')
		return text;
	name = skip_space(text + 1);
	end = name + strspn(name, NAME_CHARACTERS " ");
	if (isdigit((u8)*name) || *end != ')')
		return text;
	end = skip_space(end + 1);
	return *end == '(' || isdigit((u8)*end) ? end : text;
}

static const char *parse_operand(const char *text, u64 *value, int depth)
{
	char *end;

	text = skip_cast(skip_space(text));
	if (depth > MAX_DEPTH)
		return NULL;
	if (*text == '-' || *text == '~') {
		bool negate = *text == '-';

		text = parse_operand(text + 1, value, depth + 1);
		*value = ~*value + negate;
		return text;
	}
	if (*text == '(') {
		text = parse_expression(text + 1, value, 0, depth + 1);
		return text && *text == ')' ? text + 1 : NULL;
	}
	if (!isdigit((u8)*text))
		return NULL;
	*value = strtoull(text, &end, 0);
	return end + strspn(end, "uUlL");
}

static u64 apply(char token, u64 a, u64 b)
{
	switch (token) {
	case '|':
		return a | b;
	case '^':
		return a ^ b;
	case '&':
		return a & b;
	case '<':
		return b < 64 ? a << b : 0;
	case '>':
		return b < 64 ? a >> b : 0;
	case '+':
		return a + b;
	case '-':
		return a - b;
	default:
		return a * b;
	}
}

static const struct binary_op *find_binary_op(const char *text)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(binary_ops); i++)
		if (starts_with(text, binary_ops[i].token))
			return &binary_ops[i];
	return NULL;
}

/*
 * Evaluates operands and binary operators up to the first operator whose
 * precedence is not above @precedence. Returns the rest of @text, or NULL.
 */
static const char *parse_expression(const char *text, u64 *value,
				    int precedence, int depth)
{
	text = parse_operand(text, value, depth);
	while (text) {
		const struct binary_op *binary_op;
		u64 right = 0;

		text = skip_space(text);
		binary_op = find_binary_op(text);
		if (!binary_op || binary_op->precedence <= precedence)
			break;
		text = parse_expression(text + strlen(binary_op->token), &right,
					binary_op->precedence, depth + 1);
		*value = apply(*binary_op->token, *value, right);
	}
	return text;
}

/*
 * Evaluates the constant expression at @text into @value. Returns the text
 * after the expression, or NULL if there is no valid expression.
 */
const char *expression_evaluate(const char *text, u64 *value)
{
	*value = 0;
	return parse_expression(text, value, 0, 0);
}

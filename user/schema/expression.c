// SPDX-License-Identifier: GPL-2.0-only
/* libtraceevent does this only as part of parsing a whole format, or failing to. */
#include <ctype.h>

#include "schema/expression.h"

#define MAX_DEPTH 64
#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const struct binary {
	const char *sign;
	int precedence;
} binaries[] = {
	{ "|", 1 },  { "^", 2 }, { "&", 3 }, { "<<", 4 },
	{ ">>", 4 }, { "+", 5 }, { "-", 5 }, { "*", 6 },
};

static const char *take_chain(const char *text, u64 *value, int precedence,
			      int depth);

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\n");
}

/* Returns @text if no cast starts there. A name in brackets alone is none. */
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

static const char *take_operand(const char *text, u64 *value, int depth)
{
	char *end;

	text = skip_cast(skip_space(text));
	if (depth > MAX_DEPTH)
		return NULL;
	if (*text == '-' || *text == '~') {
		bool negate = *text == '-';

		text = take_operand(text + 1, value, depth + 1);
		*value = ~*value + negate;
		return text;
	}
	if (*text == '(') {
		text = take_chain(text + 1, value, 0, depth + 1);
		return text && *text == ')' ? text + 1 : NULL;
	}
	if (!isdigit((u8)*text))
		return NULL;
	*value = strtoull(text, &end, 0);
	return end + strspn(end, "uUlL");
}

static u64 apply(char sign, u64 a, u64 b)
{
	switch (sign) {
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

static const struct binary *find_binary(const char *text)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(binaries); i++)
		if (starts_with(text, binaries[i].sign))
			return &binaries[i];
	return NULL;
}

/* Takes operands for as long as what joins them binds above @precedence. */
static const char *take_chain(const char *text, u64 *value, int precedence,
			      int depth)
{
	text = take_operand(text, value, depth);
	while (text) {
		const struct binary *binary;
		u64 right = 0;

		text = skip_space(text);
		binary = find_binary(text);
		if (!binary || binary->precedence <= precedence)
			break;
		text = take_chain(text + strlen(binary->sign), &right,
				  binary->precedence, depth + 1);
		*value = apply(*binary->sign, *value, right);
	}
	return text;
}

/* Returns what follows the constant at @text, or NULL if there is none. */
const char *expression_evaluate(const char *text, u64 *value)
{
	*value = 0;
	return take_chain(text, value, 0, 0);
}

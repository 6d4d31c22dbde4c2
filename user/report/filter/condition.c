// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>

#include "report/filter/condition.h"
#include "util/log.h"

const char *const condition_operators[OP_NOT] = {
	[OP_MATCHES] = "=~",	   [OP_MISMATCHES] = "!~",
	[OP_EQUAL] = "==",	   [OP_NOT_EQUAL] = "!=",
	[OP_GLOB] = "~",	   [OP_LESS_EQUAL] = "<=",
	[OP_GREATER_EQUAL] = ">=", [OP_SHIFT_LEFT] = "<<",
	[OP_SHIFT_RIGHT] = ">>",   [OP_LESS] = "<",
	[OP_GREATER] = ">",	   [OP_BIT_AND] = "&",
	[OP_BIT_OR] = "|",	   [OP_BIT_XOR] = "^",
	[OP_PLUS] = "+",	   [OP_MINUS] = "-",
	[OP_TIMES] = "*",	   [OP_DIVIDE] = "/",
	[OP_REMAINDER] = "%",
};

struct parser {
	struct condition *condition;
	const char *filter;
	const char *at;
	bool has_and_after_or;
};

static int syntax_error(const struct parser *parser, const char *place,
			const char *reason)
{
	return fail("cannot use this filter: %s\n  %s\n  %*s^", reason,
		    parser->filter, (int)(place - parser->filter), "");
}

static const char *skip_spaces(struct parser *parser)
{
	while (isspace((u8)*parser->at))
		parser->at++;
	return parser->at;
}

static bool accept_token(struct parser *parser, const char *token)
{
	if (!starts_with(skip_spaces(parser), token))
		return false;
	parser->at += strlen(token);
	return true;
}

static const char *end_of_word(const char *at)
{
	while (isalnum((u8)*at) || *at == '_')
		at++;
	return at;
}

/*
 * Parses a quoted text. A backslash escapes a quote. The backslash is kept in
 * the text, because a regular expression needs it.
 */
static int parse_text(struct parser *parser, struct operand *operand)
{
	const char *start = parser->at, *end = start + 1;

	for (; *end != *start; end += *end == '\\' && end[1] ? 2 : 1)
		if (!*end)
			return syntax_error(parser, start,
					    "this quote is not closed");
	operand->text = xstrndup(start + 1, end - start - 1);
	operand->is_number = *start == '\'' && end == start + 2;
	operand->number = (u8)start[1];
	parser->at = end + 1;
	return 0;
}

static int parse_number(struct parser *parser, struct operand *operand)
{
	const char *start = parser->at;
	char *end;

	errno = 0;
	operand->number = *start == '-' ? (u64)strtoll(start, &end, 0) :
					  strtoull(start, &end, 0);
	end += strspn(end, "uUlL");
	operand->is_number = true;
	operand->is_signed = *start == '-';
	parser->at = end;
	return errno || end != end_of_word(end) ?
		       syntax_error(
			       parser, start,
			       "there is no number here that fits in 64 bits") :
		       0;
}

static int parse_operand(struct parser *parser, struct operand *operand)
{
	const char *start = skip_spaces(parser);

	if (*start == '"' || *start == '\'')
		return parse_text(parser, operand);
	if (isdigit((u8)start[*start == '-']))
		return parse_number(parser, operand);
	parser->at = end_of_word(start);
	if (parser->at == start)
		return syntax_error(parser, start,
				    "a field or a value is missing");
	operand->field = xstrndup(start, parser->at - start);
	return 0;
}

static int compile_regex(const struct parser *parser, struct step *step,
			 const char *place)
{
	regex_t *regex = xzalloc(sizeof(*regex));
	char *error __autofree = regex_compile(regex, step->right.text,
					       REGEX_FOR_TEXT);
	char *reason __autofree = NULL;

	if (!error) {
		step->regex = regex;
		return 0;
	}
	free(regex);
	reason = xasprintf("invalid regular expression: %s", error);
	return syntax_error(parser, place, reason);
}

/* @place is the start of the right operand, for error messages. */
static int check_operands(const struct parser *parser, struct step *step,
			  const char *place)
{
	const struct operand *right = &step->right;
	enum operation operation = step->operation;
	bool is_regex = operation == OP_MATCHES || operation == OP_MISMATCHES;

	if ((is_regex || operation == OP_GLOB) && !right->text)
		return syntax_error(parser, place, "a pattern needs quotes");
	if (operation > OP_GLOB && right->text && !right->is_number)
		return syntax_error(
			parser, place,
			"only ==, !=, ~, =~ and !~ take a text operand");
	if ((operation == OP_DIVIDE || operation == OP_REMAINDER) &&
	    right->is_number && !right->number)
		return syntax_error(parser, place, "this divides by zero");
	return is_regex ? compile_regex(parser, step, place) : 0;
}

static struct step *add_step(struct parser *parser, enum operation operation)
{
	vec_push(parser->condition, (struct step){ operation });
	return &parser->condition->items[parser->condition->count - 1];
}

static int parse_comparison(struct parser *parser)
{
	struct step *step = add_step(parser, 0);
	const char *place = skip_spaces(parser);

	if (parse_operand(parser, &step->left))
		return -1;
	if (step->left.text)
		return syntax_error(parser, place,
				    "the field has to come first");

	place = skip_spaces(parser);
	while (step->operation < OP_NOT &&
	       !accept_token(parser, condition_operators[step->operation]))
		step->operation++;
	if (step->operation == OP_NOT || starts_with(place, "&&") ||
	    starts_with(place, "||"))
		return syntax_error(parser, place,
				    "an operator such as == is missing");

	place = skip_spaces(parser);
	return parse_operand(parser, &step->right) ?:
		       check_operands(parser, step, place);
}

static int parse_expression(struct parser *parser, unsigned int depth);

static int parse_term(struct parser *parser, unsigned int depth)
{
	const char *start = skip_spaces(parser);

	if (depth > MAX_CONDITION_DEPTH)
		return syntax_error(parser, start,
				    "the condition nests too deeply");
	if (accept_token(parser, "!")) {
		if (parse_term(parser, depth + 1))
			return -1;
		add_step(parser, OP_NOT);
		return 0;
	}
	if (!accept_token(parser, "("))
		return parse_comparison(parser);
	if (parse_expression(parser, depth + 1))
		return -1;
	return accept_token(parser, ")") ?
		       0 :
		       syntax_error(parser, parser->at,
				    "&&, || or ) is missing");
}

static int parse_expression(struct parser *parser, unsigned int depth)
{
	int err = parse_term(parser, depth);
	bool has_or = false;

	while (!err) {
		bool is_or = accept_token(parser, "||");

		if (!is_or && !accept_token(parser, "&&"))
			break;
		parser->has_and_after_or |= has_or && !is_or;
		has_or |= is_or;
		err = parse_term(parser, depth);
		add_step(parser, is_or ? OP_OR : OP_AND);
	}
	return err;
}

int condition_parse(struct condition *condition, const char *filter,
		    const char *start)
{
	struct parser parser = { condition, filter, start };

	if (parse_expression(&parser, 0))
		return -1;
	if (*skip_spaces(&parser))
		return syntax_error(&parser, parser.at,
				    *parser.at == ')' ?
					    "this ) closes nothing" :
					    "&& or || is missing");
	if (parser.has_and_after_or)
		warning("as in trace-cmd, A || B && C means (A || B) && C; add parentheses to '%s'",
			filter);
	return 0;
}

void condition_free(struct condition *condition)
{
	struct step *step;

	vec_for_each(step, condition) {
		free(step->left.field);
		free(step->left.text);
		free(step->right.field);
		free(step->right.text);
		if (step->regex)
			regfree(step->regex);
		free(step->regex);
	}
	free(condition->items);
}

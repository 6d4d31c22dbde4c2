// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the arguments of a print format with its conversions. libtraceevent
 * does not do that, and it rejects a print format that calls an unknown helper.
 */
#include <ctype.h>

#include "schema/usage.h"

static bool is_word(char c)
{
	return isalnum((u8)c) || c == '_';
}

/* Returns the end of the string or character literal that starts at @text. */
const char *skip_literal(const char *text)
{
	char quote = *text++;

	while (*text && *text != quote)
		text += *text == '\\' && text[1] ? 2 : 1;
	return *text ? text + 1 : text;
}

/* Returns the comma that ends the argument at @text, or the end of @text. */
const char *skip_argument(const char *text)
{
	int depth = 0;

	while (*text && (depth > 0 || *text != ',')) {
		if (*text == '"' || *text == '\'') {
			text = skip_literal(text);
			continue;
		}
		if (strchr("([{", *text))
			depth++;
		else if (strchr(")]}", *text))
			depth--;
		text++;
	}
	return text;
}

static void add_argument(struct print_format *format, const char **rest,
			 struct print_argument argument)
{
	const char *start = *rest + 1;

	if (**rest != ',')
		return;
	*rest = skip_argument(start);
	argument.expression = xstrndup(start, *rest - start);
	vec_push(&format->arguments, argument);
}

/* @text is the part of a format file after "print fmt:". */
void print_format_parse(struct print_format *format, const char *text)
{
	const char *end = skip_argument(text), *rest = end;

	*format = (struct print_format){};
	while (text < end && (text = memchr(text, '%', end - text))) {
		struct print_argument argument = {};

		for (text++;
		     text < end && strchr("-+ #0123456789.*hlLqjzZt", *text);
		     text++) {
			if (*text != '*')
				continue;
			argument.has_precision_argument = text[-1] == '.';
			add_argument(
				format, &rest,
				(struct print_argument){ .conversion = 'd' });
		}
		if (text == end)
			break;
		argument.conversion = *text++;
		if (argument.conversion == 'p')
			argument.extension = *text;
		if (argument.conversion != '%')
			add_argument(format, &rest, argument);
	}
}

/* Returns the start of @prefix if it precedes @at, ignoring spaces, or NULL. */
static const char *preceded_by(const char *start, const char *at,
			       const char *prefix)
{
	size_t length = strlen(prefix);

	while (at > start && at[-1] == ' ')
		at--;
	return (size_t)(at - start) >= length &&
			       !memcmp(at - length, prefix, length) ?
		       at - length :
		       NULL;
}

/*
 * Returns true if @at is inside the argument list of a function call.
 * Parentheses that only group an expression do not count.
 */
static bool is_inside_call(const char *start, const char *at)
{
	int depth = 0;

	while (at-- > start) {
		if (*at == ')')
			depth++;
		else if (*at == '(' && depth)
			depth--;
		else if (*at == '(' && at > start && is_word(at[-1]))
			return true;
	}
	return false;
}

static unsigned int reference_usage(const struct print_argument *argument,
				    const char *name, const char *after)
{
	const char *start = argument->expression;
	const char *member = preceded_by(start, name, "REC->");
	const char *string = preceded_by(start, name, "__get_str(") ?:
				     preceded_by(start, name, "__get_rel_str(");
	bool is_array = preceded_by(start, name, "_dynamic_array(") ||
			preceded_by(start, name, "_bitmask(") ||
			preceded_by(start, name, "_cpumask(") ||
			preceded_by(start, name, "_sockaddr(");

	if (is_array)
		return USED_AS_BYTES;
	if (!member && !string)
		return 0;
	if (is_inside_call(start, member ?: string))
		return strstr(start, "__print_hex") ||
				       strstr(start, "__print_array") ||
				       member ?
			       USED_AS_BYTES :
			       0;

	switch (argument->conversion) {
	case 's':
		/*
		 * Code often tests name[0] for an empty string, so index 0 does
		 * not show whether the array is text.
		 */
		if (*after == '[')
			return starts_with(after, "[0]") ? 0 : USED_AS_BYTES;
		/* An array that is printed with "%.*s" may contain NULs. */
		return member && argument->has_precision_argument ?
			       0 :
			       USED_AS_TEXT;
	case 'p':
		if (print_argument_is_symbol(argument))
			return USED_AS_BYTES | USED_AS_HEX | USED_AS_SYMBOL;
		return USED_AS_BYTES | USED_AS_HEX;
	case 'x':
	case 'X':
		return USED_AS_BYTES | USED_AS_HEX;
	default:
		return USED_AS_BYTES;
	}
}

/* Returns the &enum field_usage bits for all uses of @field in @format. */
unsigned int print_format_usage(const struct print_format *format,
				const char *field)
{
	const struct print_argument *argument;
	size_t length = strlen(field);
	unsigned int usage = 0;

	vec_for_each(argument, &format->arguments) {
		const char *at = argument->expression;

		for (; length && (at = strstr(at, field)); at += length)
			if (!is_word(at[length]))
				usage |= reference_usage(argument, at,
							 at + length);
	}
	return usage;
}

void print_format_free(struct print_format *format)
{
	struct print_argument *argument;

	vec_for_each(argument, &format->arguments)
		free(argument->expression);
	free(format->arguments.items);
}

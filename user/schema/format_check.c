// SPDX-License-Identifier: GPL-2.0-only
/* Keeps from libtraceevent the damaged formats that make it crash. */
#include "schema/format_check.h"

#define ATTRIBUTE "__attribute__"

/* It takes for granted that a token follows, and a type comes before. */
static bool line_is_safe(const char *line, const char *end)
{
	int brackets = 0, parentheses = 0;
	bool is_quoted = false;
	const char *c;

	for (c = line; c < end; c++) {
		if ((*c < ' ' && *c != '\t') || *c > '~' || *c == '\\' ||
		    *c == '\'')
			return false;
		is_quoted ^= *c == '"';
		if (is_quoted)
			continue;
		if (*c == ':' &&
		    starts_with(c + 1 + strspn(c + 1, " \t"), ATTRIBUTE))
			return false;
		brackets += (*c == '[') - (*c == ']');
		parentheses += (*c == '(') - (*c == ')');
		if (brackets < 0 || parentheses < 0)
			return false;
	}
	return !is_quoted && !brackets && !parentheses;
}

/* Looks at all that comes before the print format. */
bool format_head_is_safe(const char *format)
{
	while (*format && !starts_with(format, "print fmt:")) {
		const char *end = strchrnul(format, '\n');

		if (!line_is_safe(format, end))
			return false;
		format = end + !!*end;
	}
	return true;
}

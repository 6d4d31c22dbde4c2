// SPDX-License-Identifier: GPL-2.0-only
/* Detects damaged formats that would crash libtraceevent's parser. */
#include "schema/format_check.h"

#define ATTRIBUTE "__attribute__"

/*
 * libtraceevent assumes that another token always follows, so all quotes and
 * brackets must be closed. It also assumes that a type precedes __attribute__.
 */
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

/*
 * Returns true if libtraceevent can safely parse the lines before "print fmt:".
 */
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

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/buf.h"
#include "util/regex.h"

#define MAX_DEPTH 100
#define MAX_COST 32768
#define BRANCH_COST 8

/* Returns the end of the character, escape or bracket expression at @at. */
static const char *skip_item(const char *at)
{
	const char *end = at + 1;

	if (*at != '[')
		return end + (*at == '\\' && *end);
	end += *end == '^';
	end += *end == ']';
	while (*end && *end != ']') {
		const char *class_end = starts_with(end, "[:") ?
						strstr(end, ":]") :
						NULL;

		end = class_end ? class_end + 2 : end + 1;
	}
	return end + !!*end;
}

static void to_extended_syntax(const char *pattern, struct buf *extended)
{
	const char *end;

	for (; *pattern; pattern = end) {
		end = skip_item(pattern);
		if (*pattern == '\\' && pattern[1] &&
		    strchr("()|+?{}", pattern[1]))
			pattern++;
		buf_add(extended, pattern, end - pattern);
	}
}

/*
 * Returns an upper bound on the number of copies that regcomp() makes of an
 * item for the repetition operator at @at.
 */
static u64 count_copies(const char *at)
{
	char *end;
	u64 max_count;

	if (*at != '{')
		return 2;
	max_count = strtoull(at + 1, &end, 10);
	if (*end == ',')
		max_count = max_u64(max_count, strtoull(end + 1, NULL, 10));
	return min_u64(max_count, MAX_COST) + 1;
}

/*
 * Estimates what the item at @at costs regcomp(). Back-references are
 * expensive, and so are anchors, except ^ and $ at the ends of an alternative.
 */
static u64 cost_of_item(const char *pattern, const char *at)
{
	if (*at == '\\' && isdigit((u8)at[1]))
		return MAX_COST / 2;
	if ((*at == '\\' && at[1] && strchr("bB<>", at[1])) ||
	    (*at == '^' && at > pattern && at[-1] != '|') ||
	    (*at == '$' && at[1] && at[1] != '|'))
		return MAX_COST / 16;
	return *at == '|' ? BRANCH_COST : 1;
}

/*
 * glibc copies parts of a pattern for each repetition and anchor, and recurses
 * for each group and repeated back-reference. It sets no limits, so a pattern
 * can exhaust memory or overflow the stack. This function rejects such
 * patterns.
 */
static bool is_too_complex(const char *pattern)
{
	u64 cost_before[MAX_DEPTH], cost = 0, last_item = 0;
	size_t depth = 0;
	const char *at;

	for (at = pattern; *at && cost <= MAX_COST; at = skip_item(at)) {
		if (*at == '(') {
			if (depth == MAX_DEPTH)
				return true;
			cost_before[depth++] = cost++;
		} else if (*at == ')' && depth) {
			last_item = cost - cost_before[--depth];
		} else if (strchr("*+?{", *at)) {
			cost -= last_item;
			last_item = (last_item + BRANCH_COST) *
				    count_copies(at);
			cost += last_item;
		} else {
			last_item = cost_of_item(pattern, at);
			cost += last_item;
		}
	}
	return cost > MAX_COST;
}

char *regex_compile(regex_t *regex, const char *pattern, enum regex_kind kind)
{
	struct buf extended __autobuf = {};
	char reason[128];
	int err;

	to_extended_syntax(pattern, &extended);
	if (is_too_complex(buf_text(&extended)))
		return xstrdup("it is too long, or nests or repeats too much");
	err = kind == REGEX_FOR_NAMES ? regcomp(regex, buf_text(&extended),
						REG_ICASE | REG_EXTENDED) :
					regcomp(regex, pattern, REG_ICASE);
	if (!err)
		return NULL;
	regerror(err, regex, reason, sizeof(reason));
	return xstrdup(reason);
}

/*
 * Returns true if @regex matches all of @text. Wrapping the pattern in ^ and $
 * would not work: in "^a|b$", each anchor applies to only one alternative.
 */
bool regex_matches_whole(const regex_t *regex, const char *text)
{
	regmatch_t match;

	return !regexec(regex, text, 1, &match, 0) && !match.rm_so &&
	       !text[match.rm_eo];
}

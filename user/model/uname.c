// SPDX-License-Identifier: GPL-2.0-only
#include "model/uname.h"

#define HOST_WORD 1

/* Other tracers do not record every word, and their reader then writes "unknown". */
static bool is_known(const struct strings *words, size_t index)
{
	return index < words->count && !streq(words->items[index], "unknown");
}

enum uname_match uname_compare(const char *a, const char *b)
{
	enum uname_match match = UNAME_MAY_MATCH;
	struct strings left = {}, right = {};
	size_t i;

	strings_split(&left, a, " ");
	strings_split(&right, b, " ");
	for (i = 0; i < left.count && match != UNAME_DIFFERS; i++) {
		if (!is_known(&left, i) || !is_known(&right, i))
			continue;
		if (!streq(left.items[i], right.items[i]))
			match = UNAME_DIFFERS;
		else if (i == HOST_WORD)
			match = UNAME_MATCHES;
	}
	strings_free(&left);
	strings_free(&right);
	return match;
}

/* Returns the number of words that say something. */
size_t uname_count_known(const char *uname)
{
	struct strings words = {};
	size_t count = 0, i;

	strings_split(&words, uname, " ");
	for (i = 0; i < words.count; i++)
		count += is_known(&words, i);
	strings_free(&words);
	return count;
}

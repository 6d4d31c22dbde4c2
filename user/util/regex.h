/* SPDX-License-Identifier: GPL-2.0-only */
/* Regular expressions from the user. As in trace-cmd, they ignore case. */
#ifndef RINGTAP_UTIL_REGEX_H
#define RINGTAP_UTIL_REGEX_H

#include <regex.h>

#include "util/mem.h"

enum regex_kind {
	/* POSIX basic syntax, in which an unescaped ( or | is a literal. */
	REGEX_FOR_TEXT,
	/*
	 * POSIX extended syntax. Names never contain any of ( ) | + ? { }, so
	 * these are operators even after a backslash: \| means the same as |.
	 */
	REGEX_FOR_NAMES,
};

/*
 * Returns NULL on success, and the caller must then call regfree(). On failure,
 * returns an error message that the caller must free.
 */
char *regex_compile(regex_t *regex, const char *pattern, enum regex_kind kind);
bool regex_matches_whole(const regex_t *regex, const char *text);

#endif /* RINGTAP_UTIL_REGEX_H */

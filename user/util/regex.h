/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's regular expressions. All of them ignore case, as trace-cmd's do. */
#ifndef RINGTAP_UTIL_REGEX_H
#define RINGTAP_UTIL_REGEX_H

#include <regex.h>

#include "util/mem.h"

enum regex_kind {
	/* POSIX's basic syntax, in which a bare ( or | is plain text. */
	REGEX_FOR_TEXT,
	/* No name has any of ( ) | + ? { }, so \| means the same as | here. */
	REGEX_FOR_NAMES,
};

/* Returns NULL, and then regfree() must follow; or what is wrong, to be freed. */
char *regex_compile(regex_t *regex, const char *pattern, enum regex_kind kind);
bool regex_matches_whole(const regex_t *regex, const char *text);

#endif /* RINGTAP_UTIL_REGEX_H */

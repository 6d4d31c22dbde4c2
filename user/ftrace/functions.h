/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the patterns of -l, -n and -g to ftrace's function filter files. */
#ifndef RINGTAP_FTRACE_FUNCTIONS_H
#define RINGTAP_FTRACE_FUNCTIONS_H

#include "ftrace/undo.h"

/* ftrace lists some call sites that it cannot trace, under such names. */
#define INVALID_FUNCTION "__ftrace_invalid_address__"

const char *function_pattern_suffix(const char *pattern);
bool function_pattern_has_command(const char *pattern);
bool function_patterns_choose(const struct strings *patterns);
bool function_pattern_is_glob(const char *pattern);
int function_pattern_check(const char *pattern);
int functions_set(struct undo_log *log, const char *path,
		  const struct strings *patterns, bool leftover);

#endif /* RINGTAP_FTRACE_FUNCTIONS_H */

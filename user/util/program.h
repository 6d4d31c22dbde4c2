/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_PROGRAM_H
#define RINGTAP_UTIL_PROGRAM_H

#include "util/buf.h"

/*
 * Runs the program at the path @argv[0] with a minimal environment, and appends
 * its standard output and standard error to @output. Returns its exit status,
 * -EINTR if a signal killed it, or another negative errno. Logs nothing.
 */
int run_program(const char *const argv[], struct buf *output);

#endif /* RINGTAP_UTIL_PROGRAM_H */

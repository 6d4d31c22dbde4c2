/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads and writes a setting: a file in tracefs, or a sysctl. These functions
 * take a path, because a path is all that the journal stores. libtracefs can
 * reach a file only through its instance, and cannot reach a sysctl.
 */
#ifndef RINGTAP_FTRACE_SETTING_H
#define RINGTAP_FTRACE_SETTING_H

#include "util/buf.h"

enum write_mode {
	WRITE_REPLACE,
	WRITE_APPEND,
};

bool setting_is(const char *path, const char *expected);

/* These return 0 or a negative errno. */
int setting_read(const char *path, struct buf *value);
int setting_write(const char *path, const char *text, enum write_mode mode);

#endif /* RINGTAP_FTRACE_SETTING_H */

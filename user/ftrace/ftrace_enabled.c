// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <tracefs.h>

#include "ftrace/ftrace_enabled.h"
#include "ftrace/setting.h"
#include "util/io.h"
#include "util/log.h"

/* This file lists the functions that a tracer or a kprobe is attached to. */
static int open_enabled_functions(void)
{
	return tracefs_instance_file_open(NULL, "enabled_functions",
					  O_RDONLY | O_CLOEXEC);
}

/* Returns a file descriptor. The claim lasts until the caller closes it. */
int ftrace_enabled_claim(enum ftrace_enabled_claim claim)
{
	struct flock range = { .l_type = F_RDLCK,
			       .l_start = claim,
			       .l_len = 1 };
	int fd = open_enabled_functions();

	fcntl(fd, F_OFD_SETLK, &range);
	return fd;
}

bool ftrace_enabled_is_claimed(enum ftrace_enabled_claim claim)
{
	struct flock range = { .l_type = F_WRLCK,
			       .l_start = claim,
			       .l_len = 1 };
	int fd __autoclose = open_enabled_functions();

	return !fcntl(fd, F_OFD_GETLK, &range) && range.l_type != F_UNLCK;
}

/* Returns whether any ringtap, tracer or kprobe needs the sysctl to be 1. */
bool ftrace_enabled_is_needed(void)
{
	int fd __autoclose = open_enabled_functions();
	char first;

	return ftrace_enabled_is_claimed(CLAIM_ON) || read(fd, &first, 1) > 0;
}

/*
 * Writes the old @value back, unless it is 0 and the sysctl is still needed.
 * Returns 0 or a negative errno.
 */
int ftrace_enabled_restore(const char *value)
{
	if (streq(value, "1") || !ftrace_enabled_is_needed())
		return setting_write(FTRACE_ENABLED_PATH, value, WRITE_REPLACE);
	warning("kernel.ftrace_enabled stays at 1, as others are now using kprobes or function tracing");
	return 0;
}

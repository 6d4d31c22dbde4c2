// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/user_stacks.h"
#include "util/io.h"
#include "util/log.h"

#if defined(__x86_64__) || defined(__i386__)
#define IS_ALWAYS_SUPPORTED true
#else
#define IS_ALWAYS_SUPPORTED false
#endif

/*
 * A kernel that cannot walk user stacks still accepts the option, and then
 * records none. So look for the function that walks them.
 */
static bool is_supported(void)
{
	struct buf symbols __autobuf = {};

	return IS_ALWAYS_SUPPORTED ||
	       read_file_at(AT_FDCWD, "/proc/kallsyms", &symbols) ||
	       strstr(buf_text(&symbols), " stack_trace_save_user\n");
}

int user_stacks_enable(const struct instance *instance)
{
	if (!is_supported())
		return fail(
			"this kernel cannot record user stacks (CONFIG_USER_STACKTRACE_SUPPORT)");
	return instance_set(instance, "options/userstacktrace", "1");
}

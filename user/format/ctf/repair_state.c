// SPDX-License-Identifier: GPL-2.0-only
#include "format/ctf/repair_state.h"
#include "util/log.h"

/* Logs what was done to @file, and counts the change. */
void repair_log_change(struct repair *repair, const char *file,
		       const char *format, ...)
{
	char *text __autofree = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	note("%s/%s: %s", repair->domain, file, text);
	repair->job->nr_changes++;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <unistd.h>

#include "buffer/spool.h"
#include "cmd/live_trace.h"
#include "util/dir.h"
#include "util/interrupt.h"
#include "util/log.h"

/* Returns the program's exit status. */
int live_trace_run(const struct live_trace *trace)
{
	char *folder __autofree =
		trace->output ? NULL : make_temporary_folder(trace->temp_dir);
	char *path __autofree = NULL;
	sigset_t blocked;
	int status;

	if (!trace->output && !folder)
		return EXIT_FAILURE;
	path = folder ? xasprintf("%s/trace.ctf", folder) :
			xstrdup(trace->output);

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	status = trace->record(trace->context, path);
	if (status && status != EXIT_EVENTS_LOST) {
		/* If the recorder has kept a part of the trace, it has said where. */
		if (folder)
			rmdir(folder);
		return status;
	}

	/* The recorder has blocked the signals, but the user may end the reading. */
	interrupt_catch();
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	if (trace->read(trace->context, path))
		status = EXIT_FAILURE;
	if (folder)
		remove_tree(folder);
	interrupt_deliver();
	return status;
}

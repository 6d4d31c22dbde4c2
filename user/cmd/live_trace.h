/* SPDX-License-Identifier: GPL-2.0-only */
/* Records a trace and reads it at once, for `analyze` and `profile`. */
#ifndef RINGTAP_CMD_LIVE_TRACE_H
#define RINGTAP_CMD_LIVE_TRACE_H

/**
 * struct live_trace - a recording, and what is done with it
 * @output: the path of the trace, or NULL for a temporary one
 * @temp_dir: the parent of a temporary trace, or NULL for the default
 * @record: records to @path, and returns an exit status
 * @read: reads @path; returns 0, or -1 after a message
 * @context: is passed to both
 */
struct live_trace {
	const char *output;
	const char *temp_dir;
	int (*record)(void *context, const char *path);
	int (*read)(void *context, const char *path);
	void *context;
};

int live_trace_run(const struct live_trace *trace);

#endif /* RINGTAP_CMD_LIVE_TRACE_H */

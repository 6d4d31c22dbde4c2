/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ftrace drops an event that is larger than a page of its ring, and counts nothing.
 * So the pages are made large enough. Where they cannot be, the events also go
 * to a second instance, with no filter: what is missing there was too large.
 */
#ifndef RINGTAP_FTRACE_OVERSIZE_H
#define RINGTAP_FTRACE_OVERSIZE_H

#include "ftrace/setup.h"

/**
 * struct oversize - all zeros counts nothing
 * @limit: the size of a page, as far as one event can use it
 * @can_grow: the kernel would take larger events in larger pages
 * @probes: "group/name" of the kprobes whose events may be larger
 * @triggered: the same for the events whose hits a trigger counts
 * @uncounted: "system:event" of the other events that may be larger
 * @log: removes @instance
 * @instance: the second one, for the first two lists
 * @switch_fd: its tracing_on
 * @hits: of those events, when the counting began
 * @written: to @instance by then
 */
struct oversize {
	u64 limit;
	bool can_grow;
	struct strings probes;
	struct strings triggered;
	struct strings uncounted;
	struct undo_log log;
	struct instance instance;
	int switch_fd;
	u64 hits;
	u64 written;
};

u64 oversize_choose_page(const struct ftrace *ftrace, const struct trace *trace,
			 u64 ring_size);
int oversize_open(struct oversize *oversize, const struct ftrace *ftrace,
		  const struct trace *trace);
void oversize_start(struct oversize *oversize);
u64 oversize_stop(struct oversize *oversize, struct strings *warnings);
char *oversize_describe_uncounted(const struct oversize *oversize);
void oversize_close(struct oversize *oversize);

#endif /* RINGTAP_FTRACE_OVERSIZE_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ftrace drops an event that is larger than a ring buffer page, and does not
 * count it as lost. So ringtap makes the pages large enough. If it cannot, it
 * also records the event without a filter in a second instance. Every hit that
 * is missing from that instance was too large.
 */
#ifndef RINGTAP_FTRACE_OVERSIZE_H
#define RINGTAP_FTRACE_OVERSIZE_H

#include "ftrace/setup.h"

/**
 * struct oversize - counts oversized events; if zeroed, it counts nothing
 * @limit: the part of a page that one event can use, in bytes
 * @can_grow: with larger pages, the kernel would accept larger events
 * @probes: "group/name" of each kprobe whose events may exceed @limit
 * @triggered: "system/name" of each such event whose hits a trigger counts
 * @uncounted: "system:event" of each such event that cannot be counted
 * @log: removes @instance
 * @instance: the second instance, which records @probes and @triggered
 * @switch_fd: the tracing_on file of @instance
 * @hits: the total hits of the counted events when counting started
 * @written: the events written to @instance when counting started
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
void oversize_list(const struct ftrace *ftrace, const struct trace *trace,
		   size_t first, struct strings *events);
int oversize_open(struct oversize *oversize, const struct ftrace *ftrace,
		  const struct trace *trace);
void oversize_start(struct oversize *oversize);
u64 oversize_stop(struct oversize *oversize, struct strings *warnings);
char *oversize_describe_uncounted(const struct oversize *oversize);
void oversize_close(struct oversize *oversize);

#endif /* RINGTAP_FTRACE_OVERSIZE_H */

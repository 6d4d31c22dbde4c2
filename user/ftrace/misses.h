/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the events that kprobes miss. No ring buffer counter includes them. */
#ifndef RINGTAP_FTRACE_MISSES_H
#define RINGTAP_FTRACE_MISSES_H

#include "ftrace/instance.h"
#include "ftrace/kprobe_counts.h"

/**
 * struct misses - the misses of an instance's kprobes; initialize it to zero
 * @known: the kernel's counts when they were last read
 * @unreported: the misses that no warning has reported yet
 */
struct misses {
	struct kprobe_counts known;
	struct kprobe_counts unreported;
};

void misses_start(struct misses *misses);
u64 misses_update(struct misses *misses, const struct instance *instance);
void misses_report(struct misses *misses, struct strings *warnings);
void misses_free(struct misses *misses);

#endif /* RINGTAP_FTRACE_MISSES_H */

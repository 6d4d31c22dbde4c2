/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the events that an instance's kprobes miss, and that no ring hears of. */
#ifndef RINGTAP_FTRACE_MISSES_H
#define RINGTAP_FTRACE_MISSES_H

#include "ftrace/instance.h"
#include "ftrace/kprobe_counts.h"

/**
 * struct misses - all zeros at first
 * @known: the kernel's counts at the last look
 * @untold: the misses that no warning has named yet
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

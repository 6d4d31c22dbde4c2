/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads kprobe_profile. Its counts cover all CPUs, tasks and instances. */
#ifndef RINGTAP_FTRACE_KPROBE_COUNTS_H
#define RINGTAP_FTRACE_KPROBE_COUNTS_H

#include "util/mem.h"

/**
 * struct kprobe_count - the counts of one event, summed over its probes
 * @name: "group/name"
 * @hits: how often the probe handler ran
 * @misses: how often the probe was hit but its handler could not run
 * @is_return: the event is a return probe
 */
struct kprobe_count {
	char *name;
	u64 hits;
	u64 misses;
	bool is_return;
};

struct kprobe_counts {
	struct kprobe_count *items;
	size_t count;
};

/*
 * Opening a file can itself hit a probe. So a caller that needs exact counts
 * opens these files in advance.
 */
struct kprobe_files {
	int definitions;
	int profile;
};

struct kprobe_files kprobe_files_open(void);
void kprobe_counts_read_from(struct kprobe_counts *counts,
			     struct kprobe_files files);
void kprobe_counts_read(struct kprobe_counts *counts);
struct kprobe_count *kprobe_counts_find(const struct kprobe_counts *counts,
					const char *name);
void kprobe_counts_free(struct kprobe_counts *counts);

#endif /* RINGTAP_FTRACE_KPROBE_COUNTS_H */

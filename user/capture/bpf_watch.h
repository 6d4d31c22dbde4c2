/* SPDX-License-Identifier: GPL-2.0-only */
/* Hears from perf of the BPF programs and trampolines that come and go. */
#ifndef RINGTAP_CAPTURE_BPF_WATCH_H
#define RINGTAP_CAPTURE_BPF_WATCH_H

#include "capture/code_map.h"

struct perf_ring;

/**
 * struct bpf_watch - a perf event on each CPU, which counts nothing
 * @fd: is readable when there are reports; -1 if perf is not to be had
 * @rings: where they are
 */
struct bpf_watch {
	int fd;
	VEC(struct perf_ring) rings;
};

struct bpf_report {
	struct symbol symbol;
	/* On the kernel's monotonic clock. */
	u64 time;
};

struct bpf_reports {
	struct bpf_report *items;
	size_t count;
};

void bpf_watch_open(struct bpf_watch *watch);
void bpf_watch_take(struct bpf_watch *watch, struct bpf_reports *reports);
void bpf_watch_close(struct bpf_watch *watch);

#endif /* RINGTAP_CAPTURE_BPF_WATCH_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Uses perf to learn when BPF programs and trampolines are loaded and unloaded.
 */
#ifndef RINGTAP_CAPTURE_BPF_WATCH_H
#define RINGTAP_CAPTURE_BPF_WATCH_H

#include "capture/code_map.h"

struct perf_ring;

/**
 * struct bpf_watch - a dummy perf event on each CPU, for its symbol reports
 * @fd: polls readable when there are reports; -1 if perf is not available
 * @rings: the perf ring buffer of each CPU
 */
struct bpf_watch {
	int fd;
	VEC(struct perf_ring) rings;
};

struct bpf_report {
	struct symbol symbol;
	/* The time in CLOCK_MONOTONIC, without a time namespace's offset. */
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

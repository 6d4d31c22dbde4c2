/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Uses perf to learn when BPF programs and trampolines are loaded and unloaded.
 */
#ifndef RINGTAP_CAPTURE_BPF_WATCH_H
#define RINGTAP_CAPTURE_BPF_WATCH_H

#include "capture/code_map.h"
#include "capture/perf_rings.h"

struct bpf_report {
	struct symbol symbol;
	/* The time in CLOCK_MONOTONIC, without a time namespace's offset. */
	u64 time;
};

struct bpf_reports {
	struct bpf_report *items;
	size_t count;
};

void bpf_watch_open(struct perf_rings *rings);
void bpf_watch_take(struct perf_rings *rings, struct bpf_reports *reports);

#endif /* RINGTAP_CAPTURE_BPF_WATCH_H */

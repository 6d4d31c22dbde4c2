/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the lines of TEXT_MAPPINGS from /proc, and from perf's records. */
#ifndef RINGTAP_CAPTURE_MAPPING_LINES_H
#define RINGTAP_CAPTURE_MAPPING_LINES_H

#include "capture/perf_rings.h"

#define MAPPING_RINGS_FIX \
	"use sudo, or have root run `sysctl kernel.perf_event_paranoid=0` and allow enough for `ulimit -l`"

int mapping_rings_open(struct perf_rings *rings, int clock_id);
void mapping_lines_from_perf(struct buf *text, const struct buf *records);
void mapping_lines_from_proc(struct buf *text, u64 time);

#endif /* RINGTAP_CAPTURE_MAPPING_LINES_H */

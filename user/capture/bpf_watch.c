// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "capture/bpf_watch.h"
#include "util/log.h"
#include "util/sort.h"

/* This is enough for a few hundred reports. */
#define RING_SIZE (32 * KIB)

/* The layout of PERF_RECORD_KSYMBOL. A timestamp follows the name. */
struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type;
	u16 flags;
	char name[];
};

/* If perf is not available, this leaves @rings closed. */
void bpf_watch_open(struct perf_rings *rings)
{
	const struct perf_event_attr attr = { .ksymbol = 1,
					      .clockid = CLOCK_MONOTONIC };

	perf_rings_open(rings, attr, RING_SIZE);
}

static void take_record(const struct ksymbol_record *record,
			struct bpf_reports *reports)
{
	struct bpf_report report = {};

	if (record->header.type == PERF_RECORD_LOST)
		warning("BPF programs are loaded and unloaded too fast to track, so some may have the wrong name");
	if (record->header.type != PERF_RECORD_KSYMBOL)
		return;
	report.time = perf_record_time(&record->header);
	report.symbol = (struct symbol){
		.start = record->address,
		.end = record->address + record->size,
		.text = xasprintf("t %s\t[%s]", record->name,
				  record->type == PERF_RECORD_KSYMBOL_TYPE_BPF ?
					  "bpf" :
					  "__builtin__"),
		.is_unloaded = record->flags &
			       PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
	};
	vec_push(reports, report);
}

static int compare_times(const void *a, const void *b)
{
	const struct bpf_report *x = a, *y = b;

	return compare_u64(x->time, y->time);
}

/* Adds the reports since the last call to @reports, oldest first. */
void bpf_watch_take(struct perf_rings *rings, struct bpf_reports *reports)
{
	const struct perf_event_header *record = NULL;
	struct buf records __autobuf = {};

	perf_rings_take(rings, &records);
	while ((record = perf_record_next(&records, record)))
		take_record((const struct ksymbol_record *)record, reports);
	vec_sort(reports, compare_times);
}

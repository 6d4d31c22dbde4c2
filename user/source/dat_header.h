/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads all of a trace.dat that is not a CPU's pages. */
#ifndef RINGTAP_SOURCE_DAT_HEADER_H
#define RINGTAP_SOURCE_DAT_HEADER_H

#include "trace/trace.h"

struct dat_extent {
	u64 offset;
	u64 size;
};

/**
 * struct dat_layout - where the pages are
 * @cpus: one for each of the trace's CPUs
 */
struct dat_layout {
	VEC(struct dat_extent) cpus;
};

int dat_header_read(int fd, const char *path, struct trace *trace,
		    struct dat_layout *layout);

#endif /* RINGTAP_SOURCE_DAT_HEADER_H */

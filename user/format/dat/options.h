/* SPDX-License-Identifier: GPL-2.0-only */
/* Applies the options of a trace.dat to the trace being read. */
#ifndef RINGTAP_FORMAT_DAT_OPTIONS_H
#define RINGTAP_FORMAT_DAT_OPTIONS_H

#include "format/dat/file.h"

void dat_take_clock(struct trace_clock *clock, const char *list);
u32 dat_add_instance(struct scanner *in, const char *name);
void dat_apply_option(struct dat_file *file, u32 id, struct buf *data,
		      u64 place);
void dat_finish_clocks(struct dat_file *file);

#endif /* RINGTAP_FORMAT_DAT_OPTIONS_H */

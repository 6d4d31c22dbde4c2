/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_DAT_HEADER_H
#define RINGTAP_SINK_DAT_HEADER_H

#include "trace/trace.h"

size_t dat_header_print(struct buf *out, const struct trace *trace);

#endif /* RINGTAP_SINK_DAT_HEADER_H */

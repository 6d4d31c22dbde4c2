/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_TSDL_H
#define RINGTAP_SINK_TSDL_H

#include "trace/trace.h"

void tsdl_print(struct buf *out, const struct trace *trace);
void tsdl_packetize(struct buf *metadata, const struct trace *trace);

#endif /* RINGTAP_SINK_TSDL_H */

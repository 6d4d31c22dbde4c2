/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes what programs wrote to trace_marker. */
#ifndef RINGTAP_FORMAT_PERFETTO_MARKERS_H
#define RINGTAP_FORMAT_PERFETTO_MARKERS_H

#include "format/perfetto/payload.h"

bool markers_add(struct payload_encoder *encoder, const struct place *place);

#endif /* RINGTAP_FORMAT_PERFETTO_MARKERS_H */

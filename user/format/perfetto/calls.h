/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes the slices of system calls. Both functions return false if they wrote
 * nothing: for an entry whose slice another event has begun, and for an exit that
 * has no slice to end.
 */
#ifndef RINGTAP_FORMAT_PERFETTO_CALLS_H
#define RINGTAP_FORMAT_PERFETTO_CALLS_H

#include "format/perfetto/payload.h"

bool calls_enter(struct payload_encoder *encoder, const struct place *place);
bool calls_exit(struct payload_encoder *encoder, const struct place *place);

#endif /* RINGTAP_FORMAT_PERFETTO_CALLS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CAPTURE_RELAY_H
#define RINGTAP_CAPTURE_RELAY_H

#include "capture/capture.h"

/* A lane whose entry in @lanes has no sub-buffers is not in use. */
struct tap *relay_tap_open(const struct capture *capture,
			   const struct ringtap_buffers lanes[RINGTAP_NR_LANES],
			   u32 cpu);

#endif /* RINGTAP_CAPTURE_RELAY_H */

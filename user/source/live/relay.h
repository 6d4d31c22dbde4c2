/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_LIVE_RELAY_H
#define RINGTAP_SOURCE_LIVE_RELAY_H

#include "source/live/capture.h"

/* A lane with no sub-buffers is not in use. */
struct tap *relay_tap_open(const struct capture *capture,
			   const struct ringtap_buffers lanes[RINGTAP_NR_LANES],
			   u32 cpu);

#endif /* RINGTAP_SOURCE_LIVE_RELAY_H */

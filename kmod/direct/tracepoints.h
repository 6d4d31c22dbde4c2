/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_TRACEPOINTS_H
#define RINGTAP_DIRECT_TRACEPOINTS_H

#include "event.h"

extern const struct ringtap_direct_source ringtap_tracepoint_source;

#endif /* RINGTAP_DIRECT_TRACEPOINTS_H */

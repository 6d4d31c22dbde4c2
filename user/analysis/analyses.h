/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of analyses. Each one becomes a command, such as `ringtap info`. */
#ifndef RINGTAP_ANALYSIS_ANALYSES_H
#define RINGTAP_ANALYSIS_ANALYSES_H

#include "model/analysis.h"

/* NULL ends the table. */
extern const struct analysis *const analyses[];

#endif /* RINGTAP_ANALYSIS_ANALYSES_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/analyses.h"

/* Each analysis is defined in its own file or folder under analysis/. */
extern const struct analysis info_analysis;

const struct analysis *const analyses[] = {
	&info_analysis,
	NULL,
};

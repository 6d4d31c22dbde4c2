/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of the questions that `ringtap analyze` answers. */
#ifndef RINGTAP_ANALYSIS_QUESTIONS_H
#define RINGTAP_ANALYSIS_QUESTIONS_H

#include "analysis/common/question.h"

/* NULL ends the table. */
extern const struct question *const questions[];

#endif /* RINGTAP_ANALYSIS_QUESTIONS_H */

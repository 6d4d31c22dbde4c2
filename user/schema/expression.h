/* SPDX-License-Identifier: GPL-2.0-only */
/* Evaluates the C constants that macros leave in a print format. */
#ifndef RINGTAP_SCHEMA_EXPRESSION_H
#define RINGTAP_SCHEMA_EXPRESSION_H

#include "util/mem.h"

const char *expression_evaluate(const char *text, u64 *value);

#endif /* RINGTAP_SCHEMA_EXPRESSION_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the items that --context adds to events. */
#ifndef RINGTAP_SCHEMA_CONTEXT_H
#define RINGTAP_SCHEMA_CONTEXT_H

#include "util/mem.h"

extern const char *const context_names[RINGTAP_NR_CONTEXT_ITEMS];

int context_parse(const char *list, u32 *items);

#endif /* RINGTAP_SCHEMA_CONTEXT_H */

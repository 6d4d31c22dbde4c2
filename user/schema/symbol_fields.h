/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * With --symbols, events end in extra string fields. The encoder leaves them
 * empty, and format/ctf/symbols.c fills them in later. The trace is therefore
 * valid CTF before, during and after that step.
 */
#ifndef RINGTAP_SCHEMA_SYMBOL_FIELDS_H
#define RINGTAP_SCHEMA_SYMBOL_FIELDS_H

#include "schema/class.h"

void symbol_fields_add(struct event_class *class);

#endif /* RINGTAP_SCHEMA_SYMBOL_FIELDS_H */

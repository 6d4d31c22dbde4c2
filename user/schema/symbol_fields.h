/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For --symbols, events end in strings that the encoder leaves empty. The trace
 * is then valid before, while and after they are filled in.
 */
#ifndef RINGTAP_SCHEMA_SYMBOL_FIELDS_H
#define RINGTAP_SCHEMA_SYMBOL_FIELDS_H

#include "schema/class.h"

void symbol_fields_add(struct event_class *class);

#endif /* RINGTAP_SCHEMA_SYMBOL_FIELDS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the names that an event's print format gives to a field's values. */
#ifndef RINGTAP_SCHEMA_LABELS_H
#define RINGTAP_SCHEMA_LABELS_H

#include "schema/field.h"
#include "schema/usage.h"

void labels_find(struct field *field, const struct print_format *format);
void labels_range(const struct field *field, u64 *lowest, u64 *highest);

#endif /* RINGTAP_SCHEMA_LABELS_H */

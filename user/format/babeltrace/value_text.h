/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the values that no type of ftrace's can hold. */
#ifndef RINGTAP_FORMAT_BABELTRACE_VALUE_TEXT_H
#define RINGTAP_FORMAT_BABELTRACE_VALUE_TEXT_H

#include "format/babeltrace/library.h"
#include "util/buf.h"

void print_labels(struct buf *out, const bt_field *enumeration);
void print_value_text(struct buf *out, const bt_field *field);

#endif /* RINGTAP_FORMAT_BABELTRACE_VALUE_TEXT_H */

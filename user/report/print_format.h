/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rewrites the print formats of new kernels for older versions of
 * libtraceevent.
 */
#ifndef RINGTAP_REPORT_PRINT_FORMAT_H
#define RINGTAP_REPORT_PRINT_FORMAT_H

#include "util/buf.h"

void print_format_simplify(const char *format, struct buf *simple);

#endif /* RINGTAP_REPORT_PRINT_FORMAT_H */

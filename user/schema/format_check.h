/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a format file before libtraceevent parses it. */
#ifndef RINGTAP_SCHEMA_FORMAT_CHECK_H
#define RINGTAP_SCHEMA_FORMAT_CHECK_H

#include "util/mem.h"

bool format_head_is_safe(const char *format);

#endif /* RINGTAP_SCHEMA_FORMAT_CHECK_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_OUTPUT_NAME_CHECK_H
#define RINGTAP_OUTPUT_NAME_CHECK_H

#include "format/format.h"

void warn_of_misleading_name(const char *path, const struct format *format);

#endif /* RINGTAP_OUTPUT_NAME_CHECK_H */

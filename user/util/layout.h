/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some of ringtap's text differs from that of trace-cmd 3.4, and scripts depend on
 * both. The layout chooses between them for the whole program.
 */
#ifndef RINGTAP_UTIL_LAYOUT_H
#define RINGTAP_UTIL_LAYOUT_H

#include <stdbool.h>

#define LAYOUT_VARIABLE "RINGTAP_LAYOUT"

int layout_choose(const char *source, const char *version);
bool layout_is_3_4(void);

#endif /* RINGTAP_UTIL_LAYOUT_H */

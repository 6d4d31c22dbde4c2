/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_PATH_H
#define RINGTAP_UTIL_PATH_H

#include "util/mem.h"

const char *base_name(const char *path);
bool is_directory(const char *path);
bool paths_overlap(const char *a_path, const char *b_path);

#endif /* RINGTAP_UTIL_PATH_H */

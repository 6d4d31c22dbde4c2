/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_FILE_LIMIT_H
#define RINGTAP_UTIL_FILE_LIMIT_H

void raise_file_limit(void);

#endif /* RINGTAP_UTIL_FILE_LIMIT_H */

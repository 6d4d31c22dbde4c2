/* SPDX-License-Identifier: GPL-2.0-only */
/* User accounts, and what the calling user may do. */
#ifndef RINGTAP_UTIL_USER_H
#define RINGTAP_UTIL_USER_H

#include <pwd.h>
#include <stdbool.h>

char *user_name(uid_t uid);
int user_become(const struct passwd *account);
bool user_lacks_real_time(void);

#endif /* RINGTAP_UTIL_USER_H */

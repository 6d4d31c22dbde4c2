/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The runtime folder, in which running recorders register themselves. Each user
 * has one, which no other user can enter.
 */
#ifndef RINGTAP_UTIL_RUN_DIR_H
#define RINGTAP_UTIL_RUN_DIR_H

#include "util/mem.h"

const char *run_dir(void);
void run_dir_set(const char *path);
int run_dir_lock(bool create);
char *run_dir_explain(int err);
void run_dirs_of_users(struct strings *paths);

#endif /* RINGTAP_UTIL_RUN_DIR_H */

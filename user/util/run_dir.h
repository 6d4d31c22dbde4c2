/* SPDX-License-Identifier: GPL-2.0-only */
/* The root-only directory in which running recorders register themselves. */
#ifndef RINGTAP_UTIL_RUN_DIR_H
#define RINGTAP_UTIL_RUN_DIR_H

#include <stdbool.h>

#define RUN_DIR "/run/ringtap"

int run_dir_lock(bool create);

#endif /* RINGTAP_UTIL_RUN_DIR_H */

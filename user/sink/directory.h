/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_DIRECTORY_H
#define RINGTAP_SINK_DIRECTORY_H

#include "trace/store.h"

struct store *directory_store_open(int dir_fd, const char *label);

#endif /* RINGTAP_SINK_DIRECTORY_H */

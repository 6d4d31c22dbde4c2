/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_DIRECTORY_H
#define RINGTAP_TRANSPORT_DIRECTORY_H

#include "transport/store.h"

struct store *directory_store_open(int dir_fd, const char *label);

#endif /* RINGTAP_TRANSPORT_DIRECTORY_H */

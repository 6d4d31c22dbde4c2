/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_RELAYD_STORE_H
#define RINGTAP_TRANSPORT_RELAYD_STORE_H

#include "transport/relayd/url.h"
#include "transport/store.h"

struct store *relayd_store_open(const char *url, const char *name, u64 live_ns);

#endif /* RINGTAP_TRANSPORT_RELAYD_STORE_H */

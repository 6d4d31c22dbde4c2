/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_RELAYD_STORE_H
#define RINGTAP_SINK_RELAYD_STORE_H

#include "sink/relayd/url.h"
#include "trace/store.h"

struct store *relayd_store_open(const char *url, const char *name, u64 live_ns);

#endif /* RINGTAP_SINK_RELAYD_STORE_H */

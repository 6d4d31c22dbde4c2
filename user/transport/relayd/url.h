/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_RELAYD_URL_H
#define RINGTAP_TRANSPORT_RELAYD_URL_H

#include "util/mem.h"

#define RELAYD_SCHEME "net://"

enum relayd_channel {
	RELAYD_CONTROL,
	RELAYD_DATA,
	NR_RELAYD_CHANNELS,
};

struct relayd_url {
	char host[256];
	u16 ports[NR_RELAYD_CHANNELS];
};

int relayd_url_parse(struct relayd_url *url, const char *text);
int relayd_check_url(const char *text);

#endif /* RINGTAP_TRANSPORT_RELAYD_URL_H */

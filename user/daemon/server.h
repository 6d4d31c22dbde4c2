/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DAEMON_SERVER_H
#define RINGTAP_DAEMON_SERVER_H

#include "record/options.h"
#include "record/target.h"

int daemon_run(struct record_options *options, struct target *target);

#endif /* RINGTAP_DAEMON_SERVER_H */

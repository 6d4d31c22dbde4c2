/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording of either kind, as its daemon sees it. */
#ifndef RINGTAP_DAEMON_BACKGROUND_H
#define RINGTAP_DAEMON_BACKGROUND_H

#include "daemon/protocol.h"
#include "record/recorder.h"
#include "record/snapshot_trigger.h"

/**
 * struct background - a recording that takes orders
 * @session: of either kind
 * @recorder: unless it is a flight recorder
 * @flight: if it is
 * @spikes: likewise
 * @is_ending: it was told to end
 * @has_failed: an order failed in a way that must end it
 */
struct background {
	struct session session;
	struct recorder recorder;
	struct flight flight;
	struct snapshot_trigger spikes;
	bool is_ending;
	bool has_failed;
};

int background_start(struct background *bg, struct target *target);
void background_handle(struct background *bg,
		       const struct control_request *request, int output_fd,
		       struct control_reply *reply);
int background_finish(struct background *bg, int err);

#endif /* RINGTAP_DAEMON_BACKGROUND_H */

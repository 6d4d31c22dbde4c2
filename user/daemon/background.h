/* SPDX-License-Identifier: GPL-2.0-only */
/* The daemon's recording: a flight recorder, or a recording with an output. */
#ifndef RINGTAP_DAEMON_BACKGROUND_H
#define RINGTAP_DAEMON_BACKGROUND_H

#include "daemon/protocol.h"
#include "record/recorder.h"
#include "record/snapshot_trigger.h"

/**
 * struct background - a recording that handles requests
 * @session: the recording
 * @recorder: used if the recording has an output
 * @flight: used if the recording is a flight recorder
 * @trigger: the flight recorder's snapshot triggers
 * @is_ending: a request has asked the recording to end
 * @has_failed: a request has failed in a way that must end the recording
 */
struct background {
	struct session session;
	struct recorder recorder;
	struct flight flight;
	struct snapshot_trigger trigger;
	bool is_ending;
	bool has_failed;
};

int background_start(struct background *bg, struct target *target);
void background_handle(struct background *bg,
		       const struct control_request *request, int output_fd,
		       struct control_reply *reply);
int background_finish(struct background *bg, int err);

#endif /* RINGTAP_DAEMON_BACKGROUND_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A flight recorder. Events stay in the kernel's buffers, which overwrite the
 * oldest. A snapshot moves them to a history in the daemon, so that the next
 * snapshot can include them too.
 */
#ifndef RINGTAP_RECORD_FLIGHT_H
#define RINGTAP_RECORD_FLIGHT_H

#include "record/flight_state.h"

int flight_set_up(struct flight *flight, struct session *session);
int flight_start(struct flight *flight);
int flight_stop(struct flight *flight);
int flight_restart(struct flight *flight);
void flight_free(struct flight *flight);

#endif /* RINGTAP_RECORD_FLIGHT_H */

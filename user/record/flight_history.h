/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves a flight recorder's events from the kernel's buffers to its history. */
#ifndef RINGTAP_RECORD_FLIGHT_HISTORY_H
#define RINGTAP_RECORD_FLIGHT_HISTORY_H

#include "record/flight_state.h"

/* The end of a message about a history that has run out of space. */
#define NO_ROOM_ADVICE \
	"start it with --temp set to a directory on disk, or with a smaller -b"

int flight_collect(struct flight *flight);
int flight_collect_if_room(struct flight *flight);
void flight_forget(struct flight *flight);
int flight_clear(struct flight *flight);
int flight_save(struct flight *flight);

#endif /* RINGTAP_RECORD_FLIGHT_HISTORY_H */

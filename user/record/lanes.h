/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the cheapest lane for each selected event, and turns the event on. */
#ifndef RINGTAP_RECORD_LANES_H
#define RINGTAP_RECORD_LANES_H

#include "record/lanes_state.h"

int lanes_assign(struct lanes *lanes);
int lanes_assign_new(struct lanes *lanes, int (*declare)(void *context),
		     void *context);
void lanes_free(struct lanes *lanes);

#endif /* RINGTAP_RECORD_LANES_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds events to a recording, so that each snapshot shows what caused it. */
#ifndef RINGTAP_RECORD_TRIGGER_EVENTS_H
#define RINGTAP_RECORD_TRIGGER_EVENTS_H

#include "record/options.h"

int trigger_events_select(struct record_options *options);

#endif /* RINGTAP_RECORD_TRIGGER_EVENTS_H */

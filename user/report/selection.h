/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the events that `report` prints or profiles. */
#ifndef RINGTAP_REPORT_SELECTION_H
#define RINGTAP_REPORT_SELECTION_H

#include "model/event_reader.h"
#include "report/filter/filter.h"
#include "report/machine_tep.h"

/**
 * struct report_selection - the options that choose events; zeros choose them all
 * @wanted: -F
 * @unwanted: -F after -v
 * @tids: --pid
 * @comms: --comm
 * @hidden_flags: RECORD_IN_HARDIRQ for -I, and RECORD_IN_SOFTIRQ for -S
 *
 * As in trace-cmd, it is enough that an event matches one of @wanted, @tids and
 * @comms.
 */
struct report_selection {
	struct filters wanted;
	struct filters unwanted;
	VEC(s32) tids;
	struct strings comms;
	u8 hidden_flags;
};

bool report_selection_is_everything(const struct report_selection *selection);
void report_selection_free(struct report_selection *selection);

struct selector;

struct selector *selector_open(const struct report_selection *selection,
			       struct machine_teps *teps,
			       struct event_reader *reader);
bool selector_accepts(struct selector *selector, const struct event *event);
void selector_close(struct selector *selector);

#endif /* RINGTAP_REPORT_SELECTION_H */

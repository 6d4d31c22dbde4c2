/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds one comparison of a condition against an event. */
#ifndef RINGTAP_REPORT_FILTER_COMPARISON_H
#define RINGTAP_REPORT_FILTER_COMPARISON_H

#include <traceevent/event-parse.h>

#include "report/filter/condition.h"

bool operand_exists(const struct operand *operand, struct tep_event *event);
bool comparison_suits(const struct step *step, struct tep_event *event);
bool comparison_holds(const struct step *step, struct tep_event *event,
		      struct tep_record *record);

#endif /* RINGTAP_REPORT_FILTER_COMPARISON_H */

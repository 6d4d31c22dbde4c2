/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Evaluates one comparison of a filter's condition for an event.
 *
 * Fields are looked up through libtraceevent, and not through the event reader,
 * for two reasons. A filter has to treat a field's type exactly as trace-cmd
 * does. A filter can also name the common fields, such as common_pid, which an
 * event class does not list.
 */
#ifndef RINGTAP_REPORT_FILTER_COMPARISON_H
#define RINGTAP_REPORT_FILTER_COMPARISON_H

#include <traceevent/event-parse.h>

#include "report/filter/condition.h"

bool operand_exists(const struct operand *operand, struct tep_event *event);
bool comparison_is_valid(const struct step *step, struct tep_event *event);
bool comparison_matches(const struct step *step, struct tep_event *event,
			struct tep_record *record);

#endif /* RINGTAP_REPORT_FILTER_COMPARISON_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* `report -T`: prints a filter's condition as it applies to one event. */
#ifndef RINGTAP_REPORT_FILTER_DESCRIBE_H
#define RINGTAP_REPORT_FILTER_DESCRIBE_H

#include "report/filter/comparison.h"

char *condition_describe(const struct condition *condition,
			 struct tep_event *event);

#endif /* RINGTAP_REPORT_FILTER_DESCRIBE_H */

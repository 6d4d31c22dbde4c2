/* SPDX-License-Identifier: GPL-2.0-only */
/* The filters of `report`: EVENT,...[:CONDITION] */
#ifndef RINGTAP_REPORT_FILTER_FILTER_H
#define RINGTAP_REPORT_FILTER_FILTER_H

#include <traceevent/event-parse.h>

#include "util/buf.h"

struct filter;

/* A list of filters. An event matches the list if it matches any filter. */
struct filters {
	struct filter **items;
	size_t count;
};

int filters_add(struct filters *filters, const char *text);
int filters_bind(const struct filters *filters, struct tep_handle *tep);
bool filters_match(const struct filters *filters, struct tep_event *event,
		   struct tep_record *record);
void filters_describe(const struct filters *filters, struct buf *out);
void filters_free(struct filters *filters);

#endif /* RINGTAP_REPORT_FILTER_FILTER_H */

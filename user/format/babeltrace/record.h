/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the ftrace record of one event, and reads fields of that record. */
#ifndef RINGTAP_FORMAT_BABELTRACE_RECORD_H
#define RINGTAP_FORMAT_BABELTRACE_RECORD_H

#include "format/babeltrace/layout.h"

/* The structures of one event, by &enum scope. Some may be NULL. */
struct event_fields {
	const bt_field *scopes[NR_SCOPES];
};

void event_fields_borrow(struct event_fields *fields, const bt_event *event);
u64 slot_read_number(const struct slot *slot,
		     const struct event_fields *fields);
bool record_make(struct buf *record, const struct layout *layout,
		 const struct event_fields *fields);

void record_set_number(struct buf *record, const struct slot *slot, u64 value);
u64 record_number(const struct buf *record, const struct slot *slot);
const char *record_text(const struct buf *record, const struct slot *slot);

#endif /* RINGTAP_FORMAT_BABELTRACE_RECORD_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Rebuilds ftrace records from encoded CTF events. */
#ifndef RINGTAP_SCHEMA_DECODE_H
#define RINGTAP_SCHEMA_DECODE_H

#include "schema/class.h"

/* A record fits in a ring buffer page, and no kernel has larger pages. */
#define MAX_RECORD_SIZE (8 * MIB)

const u8 *decode_event(const struct event_class *class, const u8 *in,
		       const u8 *end, struct buf *record);
const u8 *decode_skip_event(const struct event_class *class, const u8 *in,
			    const u8 *end);
const u8 *decode_find_symbol_fields(const struct event_class *class,
				    const u8 *in, const u8 *end);

#endif /* RINGTAP_SCHEMA_DECODE_H */

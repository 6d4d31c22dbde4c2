/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the event classes of CTF traces into ftrace formats. */
#ifndef RINGTAP_FORMAT_BABELTRACE_CLASSES_H
#define RINGTAP_FORMAT_BABELTRACE_CLASSES_H

#include "format/babeltrace/layout.h"
#include "util/map.h"

/**
 * struct classes - the formats so far
 * @long_size: sizeof(long) in the traced kernel
 * @formats: the system and the text of each format, each followed by a NUL
 * @count: the number of formats
 * @by_format: the first layout with each format
 */
struct classes {
	u32 long_size;
	struct buf formats;
	u32 count;
	struct map by_format;
};

void classes_add(struct classes *classes, struct layout *layout,
		 const bt_event_class *class, const char *name);

#endif /* RINGTAP_FORMAT_BABELTRACE_CLASSES_H */

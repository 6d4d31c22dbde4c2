/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens and closes the parts, and maps their classes to those of the merged trace. */
#ifndef RINGTAP_MERGE_PART_H
#define RINGTAP_MERGE_PART_H

#include "merge/state.h"

struct input *part_open_trace(const struct merge *merge,
			      const struct part *part,
			      const struct input_options *options);
int part_open(struct merge *merge, struct part *part,
	      const struct input_options *options);
const struct merged_class *part_find_class(struct merge *merge,
					   const struct part *part,
					   const struct event_class *class);
void part_note_unused_classes(struct merge *merge, const struct part *part);
void merge_add_unused_classes(struct merge *merge);
void part_release(struct merge *merge, struct part *part);
void part_close(struct merge *merge, struct part *part);

#endif /* RINGTAP_MERGE_PART_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums a trace up, for people or for programs. */
#ifndef RINGTAP_SINK_OVERVIEW_H
#define RINGTAP_SINK_OVERVIEW_H

#include "trace/census.h"
#include "trace/names.h"

/**
 * struct overview - what there is to say
 * @path: of the trace
 * @input: the trace, read to its end
 * @census: its counts
 * @names: of its threads
 * @top: the most events, tasks and losses to list as text
 */
struct overview {
	const char *path;
	const struct input *input;
	const struct census *census;
	const struct task_names *names;
	size_t top;
};

void overview_print_text(struct buf *out, const struct overview *overview);
void overview_print_json(struct buf *out, const struct overview *overview);

#endif /* RINGTAP_SINK_OVERVIEW_H */

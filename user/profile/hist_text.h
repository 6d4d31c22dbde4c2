/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a histogram in the layout of trace-cmd. */
#ifndef RINGTAP_PROFILE_HIST_TEXT_H
#define RINGTAP_PROFILE_HIST_TEXT_H

#include "profile/call_tree.h"
#include "util/buf.h"

/* A first-level node of the tree of a task. @label stands for the task. */
struct hist_entry {
	struct call_node *node;
	const char *label;
};

struct hist_entries {
	struct hist_entry *items;
	size_t count;
};

void hist_print(struct hist_entries *entries, struct buf *out);

#endif /* RINGTAP_PROFILE_HIST_TEXT_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Combines the task names, symbols and other texts of the parts. */
#ifndef RINGTAP_MERGE_TEXTS_H
#define RINGTAP_MERGE_TEXTS_H

#include "merge/state.h"

bool symbols_conflict(const struct trace *a, const struct trace *b);
void machine_add_texts(struct machine *machine, const struct trace *part,
		       u64 first);
void machine_add_recording(struct machine *machine, const struct trace *part,
			   const char *name);
int merge_describe(struct merge *merge);

#endif /* RINGTAP_MERGE_TEXTS_H */

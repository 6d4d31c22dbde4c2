/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides where each piece of a slice ends. */
#ifndef RINGTAP_CONVERT_CUTTER_H
#define RINGTAP_CONVERT_CUTTER_H

#include "convert/convert.h"

enum piece_unit {
	PIECE_UNLIMITED,
	PIECE_NANOSECONDS,
	PIECE_EVENTS,
	PIECE_PAGES,
};

/**
 * struct piece_limit - the size of a piece, which holds for each instance by itself
 * @unit: what @count counts
 * @count: the limit
 * @is_per_cpu: the limit holds for each CPU by itself too
 */
struct piece_limit {
	enum piece_unit unit;
	u64 count;
	bool is_per_cpu;
};

struct cutter;

struct cutter *cutter_open(struct input *part, const struct trace_list *traces,
			   const struct piece_limit *limit);
int cutter_begin_piece(struct cutter *cutter);
void cutter_close(struct cutter *cutter);

#endif /* RINGTAP_CONVERT_CUTTER_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a part of another input, or the same events in another style. */
#ifndef RINGTAP_SOURCE_CUT_H
#define RINGTAP_SOURCE_CUT_H

#include "trace/input.h"

/**
 * struct cut_options - what to keep; all zeros is everything
 * @from: the first time, as cut_time_is_valid() takes it, or NULL
 * @to: the last time, likewise
 * @cpus: NULL for all
 * @wants: whether to keep a class's events; NULL for all
 * @style: of the packets
 */
struct cut_options {
	const char *from;
	const char *to;
	const struct cpus *cpus;
	bool (*wants)(const struct cut_options *options,
		      const struct event_class *class);
	struct ctf_style style;
};

bool cut_time_is_valid(const char *text);
u64 cut_start(const struct input *part);
struct input *cut_open(struct input *whole, const struct cut_options *options);

/* False if it keeps everything. */
static inline bool cut_is_wanted(const struct cut_options *cut)
{
	return cut->from || cut->to || cut->cpus || cut->wants;
}

#endif /* RINGTAP_SOURCE_CUT_H */

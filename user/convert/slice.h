/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a part of another input, or the same events in another style. */
#ifndef RINGTAP_CONVERT_SLICE_H
#define RINGTAP_CONVERT_SLICE_H

#include "model/input.h"

/**
 * struct slice_options - what to keep; all zeros is everything
 * @from: the first time, as slice_time_is_valid() takes it, or NULL
 * @to: the last time, likewise
 * @cpus: NULL for all
 * @wants: whether to keep a class's events; NULL for all
 * @style: of the packets
 */
struct slice_options {
	const char *from;
	const char *to;
	const struct cpus *cpus;
	bool (*wants)(const struct slice_options *options,
		      const struct event_class *class);
	struct ctf_style style;
};

bool slice_time_is_valid(const char *text);
u64 slice_start(const struct input *part);
struct input *slice_open(struct input *whole,
			 const struct slice_options *options);

/* False if it keeps everything. */
static inline bool slice_is_wanted(const struct slice_options *slice)
{
	return slice->from || slice->to || slice->cpus || slice->wants;
}

#endif /* RINGTAP_CONVERT_SLICE_H */

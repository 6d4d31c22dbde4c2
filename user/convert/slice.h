/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An input that returns a part of another input, or the same events in another
 * CTF style.
 */
#ifndef RINGTAP_CONVERT_SLICE_H
#define RINGTAP_CONVERT_SLICE_H

#include "model/input.h"
#include "model/time_range.h"

/**
 * struct slice_options - what to keep; a zeroed struct keeps everything
 * @range: the times to keep
 * @cpus: the CPUs to keep; NULL for all
 * @wants: returns true to keep a class's events; NULL keeps all classes
 * @style: the style of the new packets
 */
struct slice_options {
	struct time_range range;
	const struct cpus *cpus;
	bool (*wants)(const struct slice_options *options,
		      const struct event_class *class);
	struct ctf_style style;
};

u64 slice_start(const struct input *part);
struct input *slice_open(struct input *parent,
			 const struct slice_options *options);

/* Returns false if @slice keeps every event. */
static inline bool slice_is_wanted(const struct slice_options *slice)
{
	return slice->range.from || slice->range.to || slice->cpus ||
	       slice->wants;
}

#endif /* RINGTAP_CONVERT_SLICE_H */

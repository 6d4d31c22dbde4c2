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
 * @has_pieces: the slice is read in pieces; see slice_begin_piece()
 */
struct slice_options {
	struct time_range range;
	const struct cpus *cpus;
	bool (*wants)(const struct slice_options *options,
		      const struct event_class *class);
	struct ctf_style style;
	bool has_pieces;
};

/**
 * struct slice_cut - the end of a piece, which several streams may share
 * @time: the last time in the piece, as `report` shows it
 * @nr_at_time: how many more events of exactly that time the piece takes
 */
struct slice_cut {
	u64 time;
	u64 nr_at_time;
};

u64 slice_start(const struct input *part);
bool slice_has_time(const struct input *part, u64 time);
struct input *slice_open(struct input *parent,
			 const struct slice_options *options);
void slice_keep_streams(struct input *part,
			bool (*keeps)(const struct packet_source *stream,
				      const void *context),
			const void *context);
int slice_peek(struct packet_source *source, u64 *time);
void slice_begin_piece(struct packet_source *source, struct slice_cut *cut);

/* Returns false if @slice keeps every event. */
static inline bool slice_is_wanted(const struct slice_options *slice)
{
	return slice->range.from || slice->range.to || slice->cpus ||
	       slice->wants || slice->has_pieces;
}

#endif /* RINGTAP_CONVERT_SLICE_H */

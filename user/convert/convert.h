/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one trace of another, in either format, and whole or in part. */
#ifndef RINGTAP_CONVERT_CONVERT_H
#define RINGTAP_CONVERT_CONVERT_H

#include "convert/slice.h"
#include "output/destination.h"

/**
 * struct convert_options - what the user asked for
 * @in: a path, or "-"
 * @out: a path
 * @format: of the output; may be unset
 * @byte_order: "big", "little", or NULL for the input's
 * @salvage: step over damage
 * @has_style: some option has set the style of @slice
 * @has_names: --names is among those
 * @negating: a -v has been read
 * @wanted: patterns of the events to keep; with none, all are
 * @unwanted: and of those to leave out
 * @cpus: for @slice to point to
 * @slice: the part to keep
 */
struct convert_options {
	const char *in;
	const char *out;
	const struct format *format;
	const char *byte_order;
	bool salvage;
	bool has_style;
	bool has_names;
	bool negating;
	struct strings wanted;
	struct strings unwanted;
	struct cpus cpus;
	struct slice_options slice;
};

bool convert_wants(const struct slice_options *slice,
		   const struct event_class *class);
int convert_check_input(const struct convert_options *options,
			const struct trace *trace, const struct format *format);

/* @dest is prepared, and these install it. */
int convert_stored(const char *path, struct convert_options *options,
		   struct destination *dest);
int convert_stream(struct convert_options *options, struct destination *dest);

#endif /* RINGTAP_CONVERT_CONVERT_H */

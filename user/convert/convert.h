/* SPDX-License-Identifier: GPL-2.0-only */
/* Converts a trace, or a part of it, to the same or another format. */
#ifndef RINGTAP_CONVERT_CONVERT_H
#define RINGTAP_CONVERT_CONVERT_H

#include "convert/slice.h"
#include "merge/merge.h"
#include "output/destination.h"

/**
 * struct convert_options - the options of `ringtap convert`
 * @in: the inputs, or "-" alone
 * @out: the output's path
 * @format: the output's format, or NULL if none was given
 * @write: the variant of that format
 * @byte_order: "big", "little", or NULL for the input's byte order
 * @salvage: skip damaged parts of the input
 * @has_style: an option has set the style in @slice
 * @has_names: --names was given
 * @negating: a -v has been parsed, so later patterns go to @unwanted
 * @wanted: patterns of the events to keep; if empty, all events are kept
 * @unwanted: patterns of the events to leave out
 * @cpus: the set that &slice_options.cpus points to
 * @slice: the part to keep
 */
struct convert_options {
	struct trace_list in;
	const char *out;
	const struct format *format;
	struct write_options write;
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

/**
 * struct conversion - stored traces that are open for writing in another form
 * @source: the traces, as one input
 * @input: what is written: @source, or a slice of it
 */
struct conversion {
	struct input *source;
	struct input *input;
};

static inline bool converts_stream(const struct convert_options *options)
{
	return strings_have(&options->in.arguments, "-");
}

bool convert_wants(const struct slice_options *slice,
		   const struct event_class *class);
int convert_check_input(const struct convert_options *options,
			const struct trace *trace, const struct format *format);
int convert_check_overlap(const struct trace_list *traces, const char *out);

int conversion_open(struct conversion *conversion,
		    const struct trace_list *traces,
		    struct convert_options *options,
		    const struct format *format);
int conversion_write(const struct conversion *conversion,
		     const struct convert_options *options,
		     struct destination *dest);
void conversion_close(struct conversion *conversion);

/* The caller must prepare @dest. These functions write and install it. */
int convert_stored(const struct trace_list *traces,
		   struct convert_options *options, struct destination *dest);
int convert_stream(struct convert_options *options, struct destination *dest);

#endif /* RINGTAP_CONVERT_CONVERT_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes pieces of a trace, each as a trace of the same format. */
#ifndef RINGTAP_CONVERT_SPLIT_H
#define RINGTAP_CONVERT_SPLIT_H

#include "convert/cutter.h"

/**
 * struct kept_instance - an instance that goes into the pieces
 * @old_name: its name in the input; NULL for the top instance
 * @new_name: its name in the pieces; NULL for the top instance
 */
struct kept_instance {
	const char *old_name;
	const char *new_name;
};

/**
 * struct split_options - the options of `ringtap split`
 * @convert: the inputs, the output, and the times and CPUs to keep
 * @limit: the size of a piece
 * @repeats: write every piece, and not only the first
 * @instances: the instances to keep; if empty, all are kept
 */
struct split_options {
	struct convert_options convert;
	struct piece_limit limit;
	bool repeats;
	VEC(struct kept_instance) instances;
};

int split_traces(struct split_options *options);

#endif /* RINGTAP_CONVERT_SPLIT_H */

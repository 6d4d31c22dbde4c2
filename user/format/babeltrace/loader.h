/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the traces under a path once, however often a command opens them. */
#ifndef RINGTAP_FORMAT_BABELTRACE_LOADER_H
#define RINGTAP_FORMAT_BABELTRACE_LOADER_H

#include "format/babeltrace/salvage.h"

struct loaded_traces {
	struct decoding decoding;
	struct damages damages;
	/* The folders of ringtap's own traces under the path, which are left out. */
	struct strings own;
};

const struct loaded_traces *load_traces(const char *path);

#endif /* RINGTAP_FORMAT_BABELTRACE_LOADER_H */

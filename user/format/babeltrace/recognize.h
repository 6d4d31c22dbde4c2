/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_BABELTRACE_RECOGNIZE_H
#define RINGTAP_FORMAT_BABELTRACE_RECOGNIZE_H

#include "util/mem.h"

bool is_magic(const void *bytes, u32 magic);
bool is_stream_file(const char *path);
void babeltrace_find_traces(const char *path, struct strings *others,
			    struct strings *own);
bool babeltrace_recognize(const char *path);

#endif /* RINGTAP_FORMAT_BABELTRACE_RECOGNIZE_H */

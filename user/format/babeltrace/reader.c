// SPDX-License-Identifier: GPL-2.0-only
#include "format/babeltrace/reader.h"
#include "util/log.h"

struct input *babeltrace_open(const char *path,
			      const struct input_options *options)
{
	log_error(0, "this format is not read yet");
	return NULL;
}

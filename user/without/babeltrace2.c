// SPDX-License-Identifier: GPL-2.0-only
/* Replaces format/babeltrace/ in a build without libbabeltrace2. */
#include "format/babeltrace/reader.h"
#include "util/log.h"

struct input *babeltrace_open(const char *path,
			      const struct input_options *options)
{
	log_error(
		0,
		"%s is another tracer's CTF, and this ringtap was built without libbabeltrace2, which reads that",
		path);
	return NULL;
}

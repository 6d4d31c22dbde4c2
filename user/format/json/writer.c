// SPDX-License-Identifier: GPL-2.0-only
#include "format/json/writer.h"
#include "util/log.h"

int json_check(const struct write_options *options)
{
	return fail("this format is not written yet");
}

int json_write(struct input *input, int fd, const char *label,
	       const struct write_options *options, struct written *written)
{
	return json_check(options);
}

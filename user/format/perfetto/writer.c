// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/writer.h"
#include "util/log.h"

int perfetto_check(const struct write_options *options)
{
	return fail("this format is not written yet");
}

int perfetto_write(struct input *input, int fd, const char *label,
		   const struct write_options *options, struct written *written)
{
	return perfetto_check(options);
}

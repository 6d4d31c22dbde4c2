// SPDX-License-Identifier: GPL-2.0-only
/* Replaces format/perfetto/ in a build without protobuf-c. */
#include "format/perfetto/writer.h"
#include "util/log.h"

int perfetto_check(const struct write_options *options)
{
	return fail(
		"this ringtap was built without protobuf-c, which writes Perfetto traces; write CTF or a trace.dat, and convert it on another machine");
}

int perfetto_write(struct input *input, int fd, const char *label,
		   const struct write_options *options, struct written *written)
{
	return perfetto_check(options);
}

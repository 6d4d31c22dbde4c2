/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_PERFETTO_WRITER_H
#define RINGTAP_FORMAT_PERFETTO_WRITER_H

#include "model/input.h"
#include "model/write_options.h"

int perfetto_check(const struct write_options *options);
int perfetto_write(struct input *input, int fd, const char *label,
		   const struct write_options *options,
		   struct written *written);

#endif /* RINGTAP_FORMAT_PERFETTO_WRITER_H */

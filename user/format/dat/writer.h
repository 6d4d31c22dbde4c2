/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a complete input as a trace.dat of version 6 or 7. */
#ifndef RINGTAP_FORMAT_DAT_WRITER_H
#define RINGTAP_FORMAT_DAT_WRITER_H

#include "model/input.h"
#include "model/write_options.h"

int dat_check(const struct write_options *options);
int dat_write(struct input *input, int fd, const char *label,
	      const struct write_options *options, struct written *written);

#endif /* RINGTAP_FORMAT_DAT_WRITER_H */

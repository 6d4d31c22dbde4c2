/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_DAT_WRITER_H
#define RINGTAP_FORMAT_DAT_WRITER_H

#include "model/input.h"

int dat_write(struct input *input, int fd, const char *label,
	      struct written *written);

#endif /* RINGTAP_FORMAT_DAT_WRITER_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_DAT_H
#define RINGTAP_SINK_DAT_H

#include "trace/input.h"

int dat_write(struct input *input, int fd, const char *label);
int dat_write_counting(struct input *input, int fd, const char *label,
		       struct written *written);

#endif /* RINGTAP_SINK_DAT_H */

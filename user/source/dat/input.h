/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_DAT_INPUT_H
#define RINGTAP_SOURCE_DAT_INPUT_H

#include "trace/input.h"

struct input *dat_input_open(const char *path,
			     const struct input_options *options);

#endif /* RINGTAP_SOURCE_DAT_INPUT_H */

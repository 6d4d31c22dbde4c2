/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_FORMAT_H
#define RINGTAP_FORMAT_FORMAT_H

#include "model/input.h"

struct input *stored_input_open(const char *path);
struct input *stored_input_open_with(const char *path,
				     const struct input_options *options);
const char *stored_default_path(void);

#endif /* RINGTAP_FORMAT_FORMAT_H */

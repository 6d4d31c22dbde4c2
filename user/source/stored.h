/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_STORED_H
#define RINGTAP_SOURCE_STORED_H

#include "trace/input.h"

struct input *stored_input_open(const char *path);
struct input *stored_input_open_with(const char *path,
				     const struct input_options *options);
const char *stored_default_path(void);

#endif /* RINGTAP_SOURCE_STORED_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_BABELTRACE_READER_H
#define RINGTAP_FORMAT_BABELTRACE_READER_H

#include "model/input.h"

struct input *babeltrace_open(const char *path,
			      const struct input_options *options);

#endif /* RINGTAP_FORMAT_BABELTRACE_READER_H */

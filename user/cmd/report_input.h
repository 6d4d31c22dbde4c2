/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens the traces of `ringtap report`, with the times and symbols that its options ask for. */
#ifndef RINGTAP_CMD_REPORT_INPUT_H
#define RINGTAP_CMD_REPORT_INPUT_H

#include "cmd/report_options.h"

/* Both return NULL after a message. */
struct input *report_open_one(const struct report_options *options,
			      size_t index);
struct input *report_open_all(const struct report_options *options);

#endif /* RINGTAP_CMD_REPORT_INPUT_H */

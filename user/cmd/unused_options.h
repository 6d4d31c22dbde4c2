/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Warns about options that have no effect on this command line. They are not
 * errors, because a script may pass the same options to every kind of
 * recording.
 */
#ifndef RINGTAP_CMD_UNUSED_OPTIONS_H
#define RINGTAP_CMD_UNUSED_OPTIONS_H

#include "record/options.h"

void warn_of_unused_for_format(const struct format *format, bool is_flight);
void warn_of_unused_in_recording(const struct record_options *options,
				 const char *without_readers);

#endif /* RINGTAP_CMD_UNUSED_OPTIONS_H */

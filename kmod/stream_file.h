/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_STREAM_FILE_H
#define RINGTAP_STREAM_FILE_H

#include "recording.h"

int ringtap_stream_file_open(struct ringtap_recording *rec,
			     struct ringtap_stream *stream);

#endif /* RINGTAP_STREAM_FILE_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a trace.dat of version 6 or 7 as an input. */
#ifndef RINGTAP_FORMAT_DAT_READER_H
#define RINGTAP_FORMAT_DAT_READER_H

#include "model/input.h"

struct dat_file;

bool dat_recognize(const char *path);
struct input *dat_open(const char *path, const struct input_options *options);
struct dat_file *dat_file_of(struct input *input);

#endif /* RINGTAP_FORMAT_DAT_READER_H */

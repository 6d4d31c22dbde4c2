/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a CTF trace as an input, and finds the traces in a folder. */
#ifndef RINGTAP_FORMAT_CTF_READER_H
#define RINGTAP_FORMAT_CTF_READER_H

#include "model/input.h"

char *ctf_find_domain(const char *path);
bool ctf_is_trace(const char *path);
struct input *ctf_open(const char *path, const struct input_options *options);

#endif /* RINGTAP_FORMAT_CTF_READER_H */

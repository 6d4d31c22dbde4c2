/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks that a directory holds only a CTF trace from ringtap. */
#ifndef RINGTAP_FORMAT_CTF_RECOGNIZE_H
#define RINGTAP_FORMAT_CTF_RECOGNIZE_H

#include <stdbool.h>

bool ctf_recognize(const char *path);

#endif /* RINGTAP_FORMAT_CTF_RECOGNIZE_H */

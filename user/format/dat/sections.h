/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the sections of a version 7 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_SECTIONS_H
#define RINGTAP_FORMAT_DAT_SECTIONS_H

#include "format/dat/file.h"

int dat_sections_read(struct scanner *in);

#endif /* RINGTAP_FORMAT_DAT_SECTIONS_H */

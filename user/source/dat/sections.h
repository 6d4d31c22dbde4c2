/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_DAT_SECTIONS_H
#define RINGTAP_SOURCE_DAT_SECTIONS_H

#include "source/dat/file.h"

int dat_sections_read(struct scanner *in);

#endif /* RINGTAP_SOURCE_DAT_SECTIONS_H */

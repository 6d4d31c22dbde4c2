/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads all of a trace.dat that is not a CPU's pages. */
#ifndef RINGTAP_SOURCE_DAT_HEADER_H
#define RINGTAP_SOURCE_DAT_HEADER_H

#include "source/dat/file.h"

int dat_header_read(struct dat_file *file);

#endif /* RINGTAP_SOURCE_DAT_HEADER_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads everything in a trace.dat except the ring buffer pages. */
#ifndef RINGTAP_FORMAT_DAT_HEADER_READER_H
#define RINGTAP_FORMAT_DAT_HEADER_READER_H

#include "format/dat/file.h"

int dat_header_read(struct dat_file *file);

#endif /* RINGTAP_FORMAT_DAT_HEADER_READER_H */

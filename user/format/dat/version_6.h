/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds the header of a version 6 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_VERSION_6_H
#define RINGTAP_FORMAT_DAT_VERSION_6_H

#include "format/dat/header_writer.h"

extern const struct dat_version dat_version_6;

#endif /* RINGTAP_FORMAT_DAT_VERSION_6_H */

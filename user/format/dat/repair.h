/* SPDX-License-Identifier: GPL-2.0-only */
/* Repairs a damaged or truncated trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_REPAIR_H
#define RINGTAP_FORMAT_DAT_REPAIR_H

#include "model/repair.h"

int dat_repair(const char *path, struct repair_job *job);

#endif /* RINGTAP_FORMAT_DAT_REPAIR_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the recorder's threads off isolated CPUs. */
#ifndef RINGTAP_RECORD_ISOLATION_H
#define RINGTAP_RECORD_ISOLATION_H

#include "util/cpus.h"

void isolation_find(struct cpus *isolated);
void isolation_avoid(const struct cpus *isolated);

#endif /* RINGTAP_RECORD_ISOLATION_H */

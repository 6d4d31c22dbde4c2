/* SPDX-License-Identifier: GPL-2.0-only */
/* Repairs a CTF trace whose recorder was killed, or whose machine lost power. */
#ifndef RINGTAP_FORMAT_CTF_REPAIR_H
#define RINGTAP_FORMAT_CTF_REPAIR_H

#include "model/repair.h"

int ctf_repair(const char *path, struct repair_job *job);

#endif /* RINGTAP_FORMAT_CTF_REPAIR_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_MEMORY_H
#define RINGTAP_RECORD_MEMORY_H

#include <sys/types.h>

#include "util/mem.h"

/*
 * With less free memory than this, dirty pages can cause an OOM kill before
 * they are written back.
 */
#define LITTLE_MEMORY (256 * MIB)

u64 memory_free_for(pid_t pid);
int memory_check(u64 bytes_per_cpu);

#endif /* RINGTAP_RECORD_MEMORY_H */

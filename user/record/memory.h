/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_MEMORY_H
#define RINGTAP_RECORD_MEMORY_H

#include <sys/types.h>

#include "util/mem.h"

/* With less than this, the kernel may not write pages out in time. */
#define LITTLE_MEMORY (256 * MIB)

u64 memory_free_for(pid_t pid);
int memory_check(u64 bytes_per_cpu);

#endif /* RINGTAP_RECORD_MEMORY_H */

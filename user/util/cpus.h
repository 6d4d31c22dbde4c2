/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_CPUS_H
#define RINGTAP_UTIL_CPUS_H

#include <limits.h>
#include <sched.h>

#include "util/buf.h"

#define MAX_CPUS 8192
/* In place of the number of one CPU. */
#define ALL_CPUS MAX_CPUS
#define CPUS_PER_WORD (sizeof(unsigned long) * CHAR_BIT)

/*
 * A set of CPUs. One cpu_set_t holds only 1024 CPUs, so this is an array for
 * glibc's CPU_*_S() macros. Unlike the result of CPU_ALLOC(), it can be embedded
 * and copied. @words has the same bits, for operations that glibc lacks.
 */
struct cpus {
	union {
		cpu_set_t set[MAX_CPUS / CPU_SETSIZE];
		unsigned long words[MAX_CPUS / CPUS_PER_WORD];
	};
};

static inline bool cpus_have(const struct cpus *cpus, u32 cpu)
{
	return CPU_ISSET_S(cpu, sizeof(cpus->set), cpus->set);
}

static inline void cpus_add(struct cpus *cpus, u32 cpu)
{
	CPU_SET_S(cpu, sizeof(cpus->set), cpus->set);
}

/* Returns the first CPU in @cpus that is at least @cpu, or MAX_CPUS. */
u32 cpus_next(const struct cpus *cpus, u32 cpu);
u32 cpus_count(const struct cpus *cpus);
void cpus_intersect(struct cpus *cpus, const struct cpus *other);

/* glibc does not parse or print CPU lists and masks. */
bool cpus_parse_list(struct cpus *cpus, const char *text);
bool cpus_parse_mask(struct cpus *cpus, const char *text);
void cpus_print_mask(const struct cpus *cpus, struct buf *out);
int cpus_read(struct cpus *cpus, const char *kind);

#define for_each_cpu(cpu, cpus)                            \
	for ((cpu) = cpus_next(cpus, 0); (cpu) < MAX_CPUS; \
	     (cpu) = cpus_next(cpus, (cpu) + 1))

#endif /* RINGTAP_UTIL_CPUS_H */

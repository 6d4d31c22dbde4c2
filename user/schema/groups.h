/* SPDX-License-Identifier: GPL-2.0-only */
/* Maps each thread id to its process id. Lookups and joins are thread-safe. */
#ifndef RINGTAP_SCHEMA_GROUPS_H
#define RINGTAP_SCHEMA_GROUPS_H

#include "codec/plan.h"

/* The kernel's PID_MAX_LIMIT. */
#define TID_LIMIT (1u << 22)

struct thread_groups;

struct thread_groups *thread_groups_new(void);
void thread_groups_set_source(struct thread_groups *groups,
			      void (*catch_up)(void *source), void *source);
void thread_groups_join(struct thread_groups *groups, u32 tid, u32 member);
void thread_groups_free(struct thread_groups *groups);

#endif /* RINGTAP_SCHEMA_GROUPS_H */

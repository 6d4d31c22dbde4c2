/* SPDX-License-Identifier: GPL-2.0-only */
/* The things that a CPU spends time on. Each is stored once, so pointers compare. */
#ifndef RINGTAP_ANALYSIS_COMMON_ACTIVITIES_H
#define RINGTAP_ANALYSIS_COMMON_ACTIVITIES_H

#include "util/map.h"

enum activity_kind {
	ACTIVITY_TASK,
	ACTIVITY_IRQ,
	ACTIVITY_SOFTIRQ,
	ACTIVITY_IDLE,
	ACTIVITY_UNKNOWN,
};

/* The longest name, including its NUL. */
#define ACTIVITY_NAME_SIZE 64
#define NO_IRQ_NUMBER (-1)

/**
 * struct activity - an interrupt handler, a softirq, idling, or the tasks of one name
 * @index: counts the activities from 0, for tables with an entry for each
 * @kind: which of those it is
 * @irq: the interrupt line of a handler, or NO_IRQ_NUMBER
 * @name: its name
 */
struct activity {
	size_t index;
	enum activity_kind kind;
	s32 irq;
	char name[ACTIVITY_NAME_SIZE];
};

/* A zeroed struct is empty. */
struct activities {
	struct map by_name;
	size_t count;
};

extern const char *const activity_kind_names[];

const struct activity *activities_get(struct activities *activities,
				      enum activity_kind kind, s32 irq,
				      const char *name);
void activities_free(struct activities *activities);

#endif /* RINGTAP_ANALYSIS_COMMON_ACTIVITIES_H */

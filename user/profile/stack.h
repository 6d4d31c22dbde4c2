/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses of a kernel stack, the innermost first. */
#ifndef RINGTAP_PROFILE_STACK_H
#define RINGTAP_PROFILE_STACK_H

#include "model/event.h"

/* No stack that fits in a ring buffer page of 4 KiB is deeper. */
#define MAX_FRAMES 1024

/* A zeroed struct is an empty stack. */
struct kernel_stack {
	u64 *items;
	size_t count;
};

struct kernel_stack kernel_stack_read(const struct event *event,
				      struct field_key callers);
struct kernel_stack kernel_stack_take(struct kernel_stack *stack);
bool kernel_stack_begins_at(const struct kernel_stack *stack, u64 function);
void kernel_stack_free(struct kernel_stack *stack);

#endif /* RINGTAP_PROFILE_STACK_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "profile/stack.h"

/* A stack can begin with this many frames of ftrace's own. */
#define MAX_TRACER_FRAMES 2
/* A function's call to ftrace returns within this many bytes of its start. */
#define MAX_PROLOGUE_SIZE 16

/* The caller frees the result. */
struct kernel_stack kernel_stack_read(const struct event *event,
				      struct field_key callers)
{
	u64 frames[MAX_FRAMES];
	size_t count = event_addresses(event, callers, frames, MAX_FRAMES);
	size_t size = count * sizeof(*frames);

	if (!count)
		return (struct kernel_stack){};
	return (struct kernel_stack){ memcpy(xzalloc(size), frames, size),
				      count };
}

/* Returns the contents of @stack, and leaves it empty. */
struct kernel_stack kernel_stack_take(struct kernel_stack *stack)
{
	struct kernel_stack taken = *stack;

	*stack = (struct kernel_stack){};
	return taken;
}

/* Returns true if ftrace took @stack on the entry to @function. */
bool kernel_stack_begins_at(const struct kernel_stack *stack, u64 function)
{
	size_t i;

	for (i = 0; i < stack->count && i <= MAX_TRACER_FRAMES; i++)
		if (stack->items[i] - function <= MAX_PROLOGUE_SIZE)
			return true;
	return false;
}

void kernel_stack_free(struct kernel_stack *stack)
{
	free(kernel_stack_take(stack).items);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "stacks.h"
#include "state.h"

#define USER_FRAMES 8

/* The layouts of ftrace's records. The checks compare them with the plans. */
struct kernel_stack_record {
	struct trace_entry ent;
	int size;
	unsigned long caller[];
};

struct user_stack_record {
	struct trace_entry ent;
	unsigned int tgid;
	unsigned long caller[USER_FRAMES];
};

/* A deeper stack loses its outermost frames, as it does in ftrace. */
#define KERNEL_FRAMES                                               \
	((DIRECT_MAX_RECORD - sizeof(struct kernel_stack_record)) / \
	 sizeof(long))

static bool is_own_code(unsigned long address)
{
	return within_module_core(address, THIS_MODULE);
}

#ifdef CONFIG_X86

/*
 * Nearly all of the cost is in each step to the next frame. stack_trace_save()
 * would add the steps through its own frames.
 */
static __always_inline unsigned int walk_kernel(unsigned long *frames)
{
	struct unwind_state state;
	unsigned int count = 0;

	for (unwind_start(&state, current, NULL, NULL);
	     !unwind_done(&state) && count < KERNEL_FRAMES;
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		if (count || !is_own_code(address))
			frames[count++] = address;
	}
	return count;
}

/*
 * Follows the frame pointers by the rules of the kernel's own walk, which is not
 * exported. Each frame starts with the next frame's address and a return
 * address.
 */
static void walk_user(unsigned long *frames)
{
	const struct pt_regs *regs = task_pt_regs(current);
	unsigned long frame[2] = { regs->bp };
	unsigned int count = 0;

	frames[count++] = regs->ip;
	while (count < USER_FRAMES && frame[0] >= regs->sp &&
	       !copy_from_user_nofault(frame, (void __user *)frame[0],
				       sizeof(frame)) &&
	       frame[1])
		frames[count++] = frame[1];
}

#else

static unsigned int walk_kernel(unsigned long *frames)
{
	unsigned int count = stack_trace_save(frames, KERNEL_FRAMES, 0),
		     own = 0;

	while (own < count && is_own_code(frames[own]))
		own++;
	memmove(frames, frames + own, (count - own) * sizeof(*frames));
	return count - own;
}

static void walk_user(unsigned long *frames)
{
}

#endif

/*
 * Fills in the fields of a record of ftrace:kernel_stack, and returns its size.
 * The stack starts at the probe's caller.
 */
size_t ringtap_save_kernel_stack(void *record)
{
	struct kernel_stack_record *stack = record;

	stack->size = walk_kernel(stack->caller);
	return struct_size(stack, caller, stack->size);
}

/* Fills in the fields of a record of ftrace:user_stack, and returns its size. */
size_t ringtap_save_user_stack(void *record)
{
	struct user_stack_record *stack = record;

	stack->tgid = current->tgid;
	memset(stack->caller, 0, sizeof(stack->caller));
	if (!(current->flags & PF_KTHREAD))
		walk_user(stack->caller);
	return sizeof(*stack);
}

static enum ringtap_refusal
check_kernel(const struct ringtap_direct_event *event)
{
	const struct ringtap_plan *plan = event->plan;
	u32 size = offsetof(struct kernel_stack_record, size);
	u32 done = ringtap_plan_match_copies(plan, size, sizeof(int), 0, 0);
	const struct ringtap_op *array = &plan->ops[done];

	if (!IS_ENABLED(CONFIG_STACKTRACE))
		return RINGTAP_REFUSAL_NO_STACK;
	return done && done + 1 == ringtap_plan_count_reads(plan) &&
			       array->kind == RINGTAP_OP_COUNTED_ARRAY &&
			       array->base == size &&
			       array->size == sizeof(long) &&
			       array->offset ==
				       sizeof(struct kernel_stack_record) ?
		       RINGTAP_REFUSAL_NONE :
		       RINGTAP_REFUSAL_LAYOUT;
}

static enum ringtap_refusal check_user(const struct ringtap_direct_event *event)
{
	u32 done = ringtap_plan_match_copies(event->plan,
					     offsetof(struct user_stack_record,
						      tgid),
					     sizeof(int),
					     offsetof(struct user_stack_record,
						      caller),
					     USER_FRAMES * sizeof(long));

	if (!IS_ENABLED(CONFIG_X86))
		return RINGTAP_REFUSAL_NO_STACK;
	return done && done == ringtap_plan_count_reads(event->plan) ?
		       RINGTAP_REFUSAL_NONE :
		       RINGTAP_REFUSAL_LAYOUT;
}

/* The ring lane may record stacks too, so they never have context fields. */
static void drop_context(struct ringtap_direct_event *event)
{
	event->context = 0;
	event->context_size = 0;
	event->fast_room = event->plan->fixed_room;
}

static int attach_kernel(struct ringtap_direct_event *event)
{
	drop_context(event);
	event->direct->kernel_stack = event;
	return 0;
}

static int attach_user(struct ringtap_direct_event *event)
{
	drop_context(event);
	event->direct->user_stack = event;
	return 0;
}

const struct ringtap_direct_source ringtap_kernel_stack_source = {
	.check = check_kernel,
	.attach = attach_kernel,
};

const struct ringtap_direct_source ringtap_user_stack_source = {
	.check = check_user,
	.attach = attach_user,
};

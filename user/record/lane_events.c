// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/tracefs.h"
#include "record/lane_events.h"

#define STACK_FLAGS (RINGTAP_EVENT_KERNEL_STACK | RINGTAP_EVENT_USER_STACK)

/* Returns 0 or a negative errno. The trace owns the class in *@loaded. */
static int load_class(struct lanes *lanes, const char *system, const char *name,
		      struct event_class **loaded)
{
	struct buf format __autobuf = {};
	int err = tracefs_read_format(system, name, &format);
	struct event_class *class;

	if (err)
		return err;
	class = event_class_parse(system, format.data, lanes->trace->long_size);
	if (!class)
		return -EINVAL;

	/*
	 * Keep the recorder's own sched events. Analyses need every switch and
	 * wake-up, and these events cannot cause a feedback loop.
	 */
	if (!lanes->options->show_own_activity && !streq(system, "sched"))
		class->plan->flags |= RINGTAP_EVENT_HIDE_OWN;
	*loaded = schema_add(&lanes->trace->schema, class);
	return *loaded ? 0 : -EINVAL;
}

static int request_direct(const struct lanes *lanes,
			  const struct event_class *class, u32 flags)
{
	return lanes->capture->ops->add_event(lanes->capture, class,
					      RINGTAP_LANE_DIRECT, flags);
}

/* If this fails, the lane refuses the events that ask for the stack. */
static void add_stack(struct lanes *lanes, const char *name, u32 flag)
{
	struct event_class *class = NULL;

	if (flag && !load_class(lanes, "ftrace", name, &class) &&
	    !request_direct(lanes, class, 0))
		lanes->direct_stacks |= flag;
}

/* Returns 0, an &enum ringtap_refusal, or a negative errno. */
static int add_direct(struct lanes *lanes, const struct event_class *class,
		      u32 flags)
{
	u32 missing = flags & STACK_FLAGS & ~lanes->direct_stacks;
	int refusal = missing ? request_direct(lanes, class,
					       RINGTAP_EVENT_ONLY_ASK) :
				0;

	if (refusal)
		return refusal;
	if (missing && lanes->capture->has_probe_flags) {
		/*
		 * Only the user stack can be refused on a kernel that has it.
		 * Add no kernel stack then: the lane would need buffers for it.
		 */
		add_stack(lanes, "user_stack",
			  missing & RINGTAP_EVENT_USER_STACK);
		if (!(missing & RINGTAP_EVENT_USER_STACK &
		      ~lanes->direct_stacks))
			add_stack(lanes, "kernel_stack",
				  missing & RINGTAP_EVENT_KERNEL_STACK);
	}
	return request_direct(lanes, class, flags);
}

/*
 * The cgroup is the only context item that the ring lane has. It costs something
 * at each context switch, so markers alone do not get it. Stacks never have
 * context, because both lanes share their classes.
 */
static int add_to_ring(struct lanes *lanes, struct event_class *class)
{
	u32 context = lanes->options->context & RING_CONTEXT;
	int err;

	if (streq(class->system, "ftrace") &&
	    (strstr(class->name, "_stack") ||
	     (!lanes->common_cause && !lanes->options->ftrace.tracer)))
		context = 0;
	err = lanes->capture->ops->add_event(
		lanes->capture, class, RINGTAP_LANE_RING,
		context ? RINGTAP_EVENT_CGROUP : 0);
	if (!err)
		class->context = context;
	return err;
}

static void remember_direct(struct lanes *lanes,
			    const struct event_class *class)
{
	const struct event_class **known;

	/* An event comes back if its module is loaded again. */
	vec_for_each(known, &lanes->direct)
		if (*known == class)
			return;
	vec_push(&lanes->direct, class);
}

/*
 * Adds an event to the direct lane if possible, and otherwise to the ring lane.
 * @flags are RINGTAP_EVENT_* bits for the direct lane. If @why->text is set on
 * entry, that lane is not tried. If it refuses the event, @why is set to the
 * reason.
 *
 * Returns the lane, or a negative errno.
 */
int lane_add_event(struct lanes *lanes, const char *system, const char *name,
		   u32 flags, struct ring_cause *why)
{
	struct event_class *class = NULL;
	int ret = load_class(lanes, system, name, &class);

	if (ret)
		return ret;
	ret = why->text ? 0 : add_direct(lanes, class, flags);
	if (ret == -EEXIST)
		return ret;
	if (ret)
		*why = ring_cause_of_refusal(ret);
	if (why->text)
		return add_to_ring(lanes, class) ?: RINGTAP_LANE_RING;

	class->context = lanes->options->context;
	if (!streq(system, "ftrace"))
		remember_direct(lanes, class);
	return RINGTAP_LANE_DIRECT;
}

/* Returns 0 if the direct lane would accept the event, or else the refusal. */
int lane_ask_direct(struct lanes *lanes, const char *system, const char *name)
{
	struct event_class *class = NULL;

	return load_class(lanes, system, name, &class) ?:
		       request_direct(lanes, class, RINGTAP_EVENT_ONLY_ASK);
}

/*
 * Adds "system:event" to @entries for each event that the direct lane has now.
 * The lane drops the events of a module that is unloaded. An old ringtap.ko has
 * no such events, and answers -EBUSY.
 */
void lane_list_direct(const struct lanes *lanes, struct strings *entries)
{
	const struct event_class **class;

	vec_for_each(class, &lanes->direct) {
		int ret = request_direct(lanes, *class, RINGTAP_EVENT_ONLY_ASK);

		if (ret == -EEXIST || ret == -EBUSY)
			vec_push(entries, xasprintf("%s:%s", (*class)->system,
						    (*class)->name));
	}
}

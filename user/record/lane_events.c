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
	if (!*loaded)
		return -EINVAL;
	/* The class may have been declared while its event was off. */
	lanes->trace->schema.tags |= (*loaded)->plan->tags;
	return 0;
}

/* Returns 0, an &enum ringtap_refusal, or a negative errno. */
int lane_request_direct(const struct lanes *lanes,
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
	    !lane_request_direct(lanes, class, 0))
		lanes->direct_stacks |= flag;
}

/* Returns 0, an &enum ringtap_refusal, or a negative errno. */
static int add_direct(struct lanes *lanes, const struct event_class *class,
		      u32 flags)
{
	u32 missing = flags & STACK_FLAGS & ~lanes->direct_stacks;
	int refusal = missing ? lane_request_direct(lanes, class,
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
	return lane_request_direct(lanes, class, flags);
}

static struct lane_event *find_class(const struct lane_events *events,
				     const struct event_class *class)
{
	struct lane_event *known;

	vec_for_each(known, events)
		if (known->class == class)
			return known;
	return NULL;
}

/* An event can come back, after `ringtap set` or when its module is loaded again. */
static void remember(struct lane_events *events,
		     const struct event_class *class, u32 flags)
{
	struct lane_event event = { class, flags & ~RINGTAP_EVENT_ONLY_ASK };
	struct lane_event *known = find_class(events, class);

	if (known)
		*known = event;
	else if (!streq(class->system, "ftrace"))
		vec_push(events, event);
}

/* Returns the newest event of that name, whose format may have changed; or NULL. */
struct lane_event *lane_find(const struct lane_events *events,
			     const char *system, const char *name)
{
	size_t i;

	for (i = events->count; i--;)
		if (event_class_is(events->items[i].class, system, name))
			return &events->items[i];
	return NULL;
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
	/* The trace has events of the class with the context of the direct lane. */
	if (class->context & ~RING_CONTEXT)
		return -EOPNOTSUPP;
	err = lanes->capture->ops->add_event(
		lanes->capture, class, RINGTAP_LANE_RING,
		context ? RINGTAP_EVENT_CGROUP : 0);
	if (err)
		return err;
	class->context = context;
	remember(&lanes->ring, class, 0);
	return 0;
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
	if (!why->text && find_class(&lanes->ring, class))
		why->text = "an event stays there for the rest of a recording";
	ret = why->text ? 0 : add_direct(lanes, class, flags);
	if (ret == -EEXIST)
		return ret;
	if (ret)
		*why = ring_cause_of_refusal(ret);
	if (why->text)
		return add_to_ring(lanes, class) ?: RINGTAP_LANE_RING;

	class->context = lanes->options->context;
	remember(&lanes->direct, class, flags);
	return RINGTAP_LANE_DIRECT;
}

/* Returns 0 if the direct lane would accept the event, or else the refusal. */
int lane_ask_direct(struct lanes *lanes, const char *system, const char *name)
{
	struct event_class *class = NULL;

	return load_class(lanes, system, name, &class) ?:
		       lane_request_direct(lanes, class,
					   RINGTAP_EVENT_ONLY_ASK);
}

/*
 * Returns whether the direct lane has the event now. The lane drops the events of
 * a module that is unloaded. An old ringtap.ko has no such events, and answers
 * -EBUSY.
 */
bool lane_has_direct(const struct lanes *lanes, const struct event_class *class)
{
	int ret = lane_request_direct(lanes, class, RINGTAP_EVENT_ONLY_ASK);

	return ret == -EEXIST || ret == -EBUSY;
}

/* Adds "system:event" to @entries for each event that the direct lane has now. */
void lane_list_direct(const struct lanes *lanes, struct strings *entries)
{
	const struct lane_event *event;

	vec_for_each(event, &lanes->direct)
		if (lane_has_direct(lanes, event->class))
			vec_push(entries,
				 xasprintf("%s:%s", event->class->system,
					   event->class->name));
}

// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "compat/core.h"
#include "module_unload.h"
#include "watch.h"

/* How long a stalled recorder may hold up the loading of a module. */
#define RESUME_TIMEOUT (5 * HZ)
#define TOP_CHECK_PERIOD (HZ / 4)
/*
 * Before Linux 6.8, tracing also seems off while the buffer is being cleared.
 * The recorder ignores that, so it needs a second notice if tracing then goes off.
 */
#define TOP_NOTICES 2

static enum cpuhp_state hotplug_state;

/* Relay and ftrace have made the CPU's buffers by now. */
static int cpu_came_online(unsigned int cpu, struct hlist_node *node)
{
	struct ringtap_watch *watch = hlist_entry(node, struct ringtap_watch,
						  cpuhp);

	ringtap_notices_post(watch->notices, RINGTAP_NOTICE_CPU);
	return 0;
}

static void wait_for_recorder(struct ringtap_watch *watch, u32 notices)
{
	int ticket;

	if (READ_ONCE(watch->holds_modules))
		notices |= RINGTAP_NOTICE_CODE;
	if (!notices)
		return;

	/* The recorder must not see the ticket without its notices. */
	mutex_lock(&watch->going_lock);
	ticket = atomic_inc_return(&watch->announced);
	ringtap_notices_post(watch->notices, notices);
	mutex_unlock(&watch->going_lock);
	wait_event_killable_timeout(watch->resumed,
				    !READ_ONCE(watch->active) ||
					    READ_ONCE(watch->served) - ticket >=
						    0,
				    RESUME_TIMEOUT);
}

/* Waiting lets the recorder enable the events that the init function raises. */
static int module_coming(struct notifier_block *block, unsigned long state,
			 void *data)
{
	struct ringtap_watch *watch = container_of(block, struct ringtap_watch,
						   coming);
	const struct module *mod = data;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;

	wait_for_recorder(watch,
			  mod->num_trace_events ? RINGTAP_NOTICE_MODULE : 0);
	return NOTIFY_OK;
}

static int module_going(struct notifier_block *block, unsigned long state,
			void *data)
{
	struct ringtap_watch *watch = container_of(block, struct ringtap_watch,
						   going);

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	wait_for_recorder(watch, 0);
	mutex_lock(&watch->going_lock);
	ringtap_handle_module_unload(watch->ring, data);
	mutex_unlock(&watch->going_lock);
	return NOTIFY_OK;
}

/* A flight recorder sleeps, and so cannot look for itself. */
static void check_ring(struct ringtap_watch *watch)
{
	unsigned long before = READ_ONCE(watch->nr_read);
	unsigned long now = ringtap_ring_count_read(watch->ring);

	if (now < before)
		ringtap_notices_post(watch->notices, RINGTAP_NOTICE_CLEARED);
	/* A start may have stored a newer count meanwhile. */
	cmpxchg(&watch->nr_read, before, now);
}

/* Unbound, so it keeps off isolated CPUs. Deferred, it could wait for ever. */
static void check_top(struct work_struct *work)
{
	struct ringtap_watch *watch = container_of(work, struct ringtap_watch,
						   top_check.work);
	unsigned int left = READ_ONCE(watch->top_notices);

	if (tracing_is_on()) {
		WRITE_ONCE(watch->top_notices, TOP_NOTICES);
	} else if (left) {
		WRITE_ONCE(watch->top_notices, left - 1);
		ringtap_notices_post(watch->notices, RINGTAP_NOTICE_TOP_OFF);
	}
	check_ring(watch);
	queue_delayed_work(system_dfl_wq, &watch->top_check, TOP_CHECK_PERIOD);
}

void ringtap_watch_top(struct ringtap_watch *watch)
{
	check_top(&watch->top_check.work);
}

u32 ringtap_watch_take_notices(struct ringtap_watch *watch)
{
	u32 notices;

	mutex_lock(&watch->going_lock);
	notices = ringtap_notices_take(watch->notices);
	/* The recorder looks at tracefs next, and will find all of these. */
	watch->seen = atomic_read(&watch->announced);
	mutex_unlock(&watch->going_lock);
	return notices;
}

void ringtap_watch_resume(struct ringtap_watch *watch)
{
	WRITE_ONCE(watch->served, watch->seen);
	wake_up_all(&watch->resumed);
}

void ringtap_watch_set_active(struct ringtap_watch *watch, bool active)
{
	/* It may have been turned on just now, and go off before the next look. */
	WRITE_ONCE(watch->top_notices, tracing_is_on() ? TOP_NOTICES : 0);
	WRITE_ONCE(watch->nr_read, ringtap_ring_count_read(watch->ring));
	WRITE_ONCE(watch->active, active);
	wake_up_all(&watch->resumed);
}

int ringtap_watch_init(struct ringtap_watch *watch, struct ringtap_ring *ring,
		       struct ringtap_notices *notices)
{
	int err;

	watch->ring = ring;
	watch->notices = notices;
	watch->coming.notifier_call = module_coming;
	watch->coming.priority = INT_MIN;
	watch->going.notifier_call = module_going;
	watch->going.priority = INT_MAX;
	mutex_init(&watch->going_lock);
	init_waitqueue_head(&watch->resumed);
	INIT_DELAYED_WORK(&watch->top_check, check_top);

	err = cpuhp_state_add_instance_nocalls(hotplug_state, &watch->cpuhp);
	if (err)
		return err;
	err = register_module_notifier(&watch->going);
	if (err)
		goto remove_cpuhp;
	err = register_module_notifier(&watch->coming);
	if (err)
		goto unregister_going;
	return 0;

unregister_going:
	unregister_module_notifier(&watch->going);
remove_cpuhp:
	cpuhp_state_remove_instance_nocalls(hotplug_state, &watch->cpuhp);
	return err;
}

void ringtap_watch_destroy(struct ringtap_watch *watch)
{
	cancel_delayed_work_sync(&watch->top_check);
	unregister_module_notifier(&watch->coming);
	unregister_module_notifier(&watch->going);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &watch->cpuhp);
}

int __init ringtap_watch_load(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN,
					  "trace/ringtap:online",
					  cpu_came_online, NULL);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void ringtap_watch_unload(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notifies the recorder when a CPU comes online, when a module is loaded or
 * unloaded, when the top instance is turned off, and when the ring is cleared.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "compat/core.h"
#include "module_unload.h"
#include "monitor.h"

/*
 * How long a stalled recorder may delay the loading or unloading of a module.
 */
#define RESUME_TIMEOUT (5 * HZ)
#define POLL_PERIOD (HZ / 4)
/*
 * How many times RINGTAP_NOTICE_TOP_OFF is sent while tracing stays off. Before
 * Linux 6.8, tracing_on also reads as 0 while the buffer is being cleared. The
 * recorder ignores that case, so it needs a second notification if tracing is
 * really turned off right afterwards.
 */
#define TOP_OFF_NOTIFICATIONS 2

static enum cpuhp_state hotplug_state;

/* Relay and ftrace have already allocated the CPU's buffers when this runs. */
static int on_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct ringtap_monitor *monitor =
		hlist_entry(node, struct ringtap_monitor, cpuhp);

	ringtap_notifications_post(monitor->notifications, RINGTAP_NOTICE_CPU);
	return 0;
}

static bool may_resume(const struct ringtap_monitor *monitor, int seq)
{
	return !READ_ONCE(monitor->active) ||
	       READ_ONCE(monitor->resumed_seq) - seq >= 0;
}

static void wait_for_recorder(struct ringtap_monitor *monitor, u32 notifications)
{
	int seq;

	if (READ_ONCE(monitor->holds_modules))
		notifications |= RINGTAP_NOTICE_CODE;
	if (!notifications)
		return;

	/*
	 * Increment module_seq and post the bits under one lock. Otherwise the
	 * recorder could see the new sequence number without the bits, and
	 * resume a module that it has not handled.
	 */
	mutex_lock(&monitor->module_lock);
	seq = atomic_inc_return(&monitor->module_seq);
	ringtap_notifications_post(monitor->notifications, notifications);
	mutex_unlock(&monitor->module_lock);
	if (monitor->may_delay_modules)
		wait_event_killable_timeout(monitor->resume_wait,
					    may_resume(monitor, seq),
					    RESUME_TIMEOUT);
}

/*
 * Delays the module's init function until the recorder has enabled the module's
 * events, so that events raised during init are recorded.
 */
static int module_coming(struct notifier_block *block, unsigned long state,
			 void *data)
{
	struct ringtap_monitor *monitor =
		container_of(block, struct ringtap_monitor, coming_nb);
	const struct module *mod = data;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;

	wait_for_recorder(monitor,
			  mod->num_trace_events ? RINGTAP_NOTICE_MODULE : 0);
	return NOTIFY_OK;
}

static int module_going(struct notifier_block *block, unsigned long state,
			void *data)
{
	struct ringtap_monitor *monitor =
		container_of(block, struct ringtap_monitor, going_nb);

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	wait_for_recorder(monitor, 0);
	mutex_lock(&monitor->module_lock);
	ringtap_direct_remove_module(monitor->direct, data);
	ringtap_handle_module_unload(monitor->ring, data,
				     monitor->may_delay_modules);
	mutex_unlock(&monitor->module_lock);
	return NOTIFY_OK;
}

/*
 * Notifies the recorder if the ring was cleared, which resets the read counter.
 * A flight recorder does not read the ring, so it would not find out by itself.
 */
static void check_ring_cleared(struct ringtap_monitor *monitor)
{
	unsigned long before = READ_ONCE(monitor->nr_read);
	unsigned long now = ringtap_ring_count_read(monitor->ring);

	if (now < before)
		ringtap_notifications_post(monitor->notifications,
					   RINGTAP_NOTICE_CLEARED);
	/* Do not overwrite a newer count from ringtap_monitor_set_active(). */
	cmpxchg(&monitor->nr_read, before, now);
}

/*
 * The kernel has no hook for tracing_off() or for the clearing of a ring, so
 * this work polls for both. It uses the unbound workqueue to stay off isolated
 * CPUs. It must not be deferrable, or it might never run on an idle system.
 */
static void poll_instances(struct work_struct *work)
{
	struct ringtap_monitor *monitor =
		container_of(work, struct ringtap_monitor, poll_work.work);
	unsigned int left = READ_ONCE(monitor->top_off_left);

	if (tracing_is_on()) {
		WRITE_ONCE(monitor->top_off_left, TOP_OFF_NOTIFICATIONS);
	} else if (left) {
		WRITE_ONCE(monitor->top_off_left, left - 1);
		ringtap_notifications_post(monitor->notifications,
					   RINGTAP_NOTICE_TOP_OFF);
	}
	check_ring_cleared(monitor);
	queue_delayed_work(system_dfl_wq, &monitor->poll_work, POLL_PERIOD);
}

void ringtap_monitor_start_polling(struct ringtap_monitor *monitor)
{
	poll_instances(&monitor->poll_work.work);
}

u32 ringtap_monitor_take_notifications(struct ringtap_monitor *monitor)
{
	u32 notifications;

	mutex_lock(&monitor->module_lock);
	notifications = ringtap_notifications_take(monitor->notifications);
	/*
	 * The recorder scans tracefs next, so it will find every module that
	 * has been counted up to now.
	 */
	monitor->seen_seq = atomic_read(&monitor->module_seq);
	mutex_unlock(&monitor->module_lock);
	return notifications;
}

/* Resumes the modules that were waiting when the recorder last took its bits. */
void ringtap_monitor_resume(struct ringtap_monitor *monitor)
{
	WRITE_ONCE(monitor->resumed_seq, monitor->seen_seq);
	wake_up_all(&monitor->resume_wait);
}

void ringtap_monitor_set_active(struct ringtap_monitor *monitor, bool active)
{
	/*
	 * Sample tracing_on now. It may have just been turned on, and could be
	 * turned off again before the next poll has seen it on.
	 */
	WRITE_ONCE(monitor->top_off_left,
		   tracing_is_on() ? TOP_OFF_NOTIFICATIONS : 0);
	WRITE_ONCE(monitor->nr_read, ringtap_ring_count_read(monitor->ring));
	WRITE_ONCE(monitor->active, active);
	wake_up_all(&monitor->resume_wait);
}

int ringtap_monitor_init(struct ringtap_monitor *monitor,
			 struct ringtap_ring *ring,
			 struct ringtap_direct *direct,
			 struct ringtap_notifications *notifications)
{
	int err;

	monitor->ring = ring;
	monitor->direct = direct;
	monitor->notifications = notifications;
	monitor->coming_nb.notifier_call = module_coming;
	monitor->coming_nb.priority = INT_MIN;
	monitor->going_nb.notifier_call = module_going;
	monitor->going_nb.priority = INT_MAX;
	mutex_init(&monitor->module_lock);
	init_waitqueue_head(&monitor->resume_wait);
	INIT_DELAYED_WORK(&monitor->poll_work, poll_instances);

	err = cpuhp_state_add_instance_nocalls(hotplug_state, &monitor->cpuhp);
	if (err)
		return err;
	err = register_module_notifier(&monitor->going_nb);
	if (err)
		goto remove_cpuhp;
	err = register_module_notifier(&monitor->coming_nb);
	if (err)
		goto unregister_going;
	return 0;

unregister_going:
	unregister_module_notifier(&monitor->going_nb);
remove_cpuhp:
	cpuhp_state_remove_instance_nocalls(hotplug_state, &monitor->cpuhp);
	return err;
}

void ringtap_monitor_destroy(struct ringtap_monitor *monitor)
{
	cancel_delayed_work_sync(&monitor->poll_work);
	unregister_module_notifier(&monitor->coming_nb);
	unregister_module_notifier(&monitor->going_nb);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &monitor->cpuhp);
}

int __init ringtap_monitor_register_cpuhp(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN,
					  "trace/ringtap:online", on_cpu_online,
					  NULL);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void ringtap_monitor_unregister_cpuhp(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

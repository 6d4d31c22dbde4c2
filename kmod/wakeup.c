// SPDX-License-Identifier: GPL-2.0-only
#include "compat/hotplug.h"
#include "wakeup.h"

static void wake(struct irq_work *work)
{
	struct ringtap_wakeup *wakeup =
		container_of(work, struct ringtap_wakeup, work);

	wake_up_interruptible(&wakeup->wait);
}

void ringtap_wakeup_init(struct ringtap_wakeup *wakeup)
{
	init_waitqueue_head(&wakeup->wait);
	init_irq_work(&wakeup->work, wake);
}

/*
 * Waits for a pending wake-up. The caller must ensure that no more are sent.
 *
 * On PREEMPT_RT, the caller must also wait for an RCU grace period before it
 * frees @wakeup. irq_work_sync() would wait for a grace period even if the work
 * is idle, so skipping it lets one grace period cover all streams.
 */
void ringtap_wakeup_sync(struct ringtap_wakeup *wakeup)
{
	if (irq_work_is_busy(&wakeup->work))
		irq_work_sync(&wakeup->work);
}

/*
 * Returns true if irq_work that is queued on @cpu now might never run. On
 * PREEMPT_RT, the irq_work thread is parked early, one grace period after the
 * CPU is marked as dying. On other kernels, a CPU that is marked offline can
 * still hit probes after it has run its irq_work for the last time.
 */
static bool is_going_offline(unsigned int cpu)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? cpu_dying(cpu) :
					       !cpu_online(cpu);
}

/*
 * Wakes up the polling task, unless this CPU is going offline.
 *
 * The caller must issue a full barrier between storing the condition that the
 * task polls for and this call. Context: any.
 */
void ringtap_wakeup_send(struct ringtap_wakeup *wakeup)
{
	preempt_disable_notrace();
	/*
	 * This lockless load of the wait queue must not pass the caller's store
	 * of the condition, or the wake-up could be lost. The caller's barrier
	 * prevents that, and pairs with the smp_mb() in ringtap_wakeup_poll().
	 */
	if (waitqueue_active(&wakeup->wait) &&
	    !is_going_offline(smp_processor_id()))
		irq_work_queue(&wakeup->work);
	preempt_enable_notrace();
}

/*
 * Adds the task to the wait queue. The caller must test its condition
 * afterwards.
 */
void ringtap_wakeup_poll(struct ringtap_wakeup *wakeup, struct file *file,
			 poll_table *table)
{
	poll_wait(file, &wakeup->wait, table);
	/*
	 * The caller's load of its condition must not pass the store that adds
	 * the task to the queue. Otherwise the sender could see an empty queue
	 * while this task sees the old condition, and the task would sleep with
	 * data pending. Pairs with the full barrier before
	 * ringtap_wakeup_send().
	 */
	smp_mb();
}

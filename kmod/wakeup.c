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
 * Nobody may send any more. On PREEMPT_RT, an RCU grace period has to pass before
 * the memory is freed. irq_work_sync() would wait for one even for idle work.
 */
void ringtap_wakeup_sync(struct ringtap_wakeup *wakeup)
{
	if (irq_work_is_busy(&wakeup->work))
		irq_work_sync(&wakeup->work);
}

/*
 * Whether work would stay on this CPU for ever. On PREEMPT_RT, the thread that does
 * it is parked early, a grace period after the CPU is marked as dying. On any kernel,
 * an offline CPU still calls functions after it has last looked for work.
 */
static bool is_going_offline(unsigned int cpu)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? cpu_dying(cpu) :
					       !cpu_online(cpu);
}

/*
 * A CPU that is about to go offline wakes nobody.
 * Context: any. The caller has a full barrier between its news and this.
 */
void ringtap_wakeup_send(struct ringtap_wakeup *wakeup)
{
	preempt_disable_notrace();
	/* Pairs with the barrier in ringtap_wakeup_poll(). */
	if (waitqueue_active(&wakeup->wait) &&
	    !is_going_offline(smp_processor_id()))
		irq_work_queue(&wakeup->work);
	preempt_enable_notrace();
}

/* The caller looks for news afterwards. */
void ringtap_wakeup_poll(struct ringtap_wakeup *wakeup, struct file *file,
			 poll_table *table)
{
	poll_wait(file, &wakeup->wait, table);
	/* Either the sender sees the waiter, or the waiter sees the news. */
	smp_mb();
}

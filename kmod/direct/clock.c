// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps ringtap_tsc_clock equal to the timekeeper. The timekeeper reports each
 * of its updates, so the copy follows NTP and never drifts.
 */
#include <linux/mutex.h>
#include <linux/pvclock_gtod.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

#include "clock.h"

struct ringtap_tsc_clock ringtap_tsc_clock ____cacheline_aligned = {
	.seq = SEQCNT_ZERO(ringtap_tsc_clock.seq),
};

static DEFINE_MUTEX(users_lock);
static unsigned int nr_users;
static bool is_suspending;

/* Context: the timekeeper's lock is held, so there is only one writer. */
static int copy_timekeeper(struct notifier_block *block, unsigned long was_set,
			   void *timekeeper)
{
	const struct tk_read_base *mono =
		&((const struct timekeeper *)timekeeper)->tkr_mono;
	struct ringtap_tsc_clock *clock = &ringtap_tsc_clock;
	unsigned int scale = TSC_CLOCK_SHIFT - mono->shift;

	raw_write_seqcount_begin(&clock->seq);
	clock->max_delta = 0;
	if (mono->clock->vdso_clock_mode == VDSO_CLOCKMODE_TSC &&
	    mono->shift <= TSC_CLOCK_SHIFT && !READ_ONCE(is_suspending)) {
		clock->cycle_last = mono->cycle_last;
		clock->mult = (u64)mono->mult << scale;
		clock->base = ktime_to_ns(mono->base) +
			      (mono->xtime_nsec >> mono->shift);
		clock->fraction = (u32)(mono->xtime_nsec << scale);
		/* With a larger delta, the product could overflow. */
		clock->max_delta = S64_MAX >> fls64(clock->mult);
	}
	raw_write_seqcount_end(&clock->seq);
	return NOTIFY_OK;
}

/*
 * The monotonic clock stands still while the system sleeps, but the TSC may go
 * on counting. The timekeeper makes a last update before it stops, and that
 * update then marks the copy as not valid.
 */
static int follow_suspend(struct notifier_block *block, unsigned long stage,
			  void *unused)
{
	bool begins = stage == PM_SUSPEND_PREPARE ||
		      stage == PM_HIBERNATION_PREPARE ||
		      stage == PM_RESTORE_PREPARE;

	WRITE_ONCE(is_suspending, begins);
	return NOTIFY_OK;
}

static struct notifier_block timekeeper_nb = {
	.notifier_call = copy_timekeeper,
};

static struct notifier_block suspend_nb = {
	.notifier_call = follow_suspend,
};

/* The copy is valid from this call until the matching ringtap_clock_put(). */
void ringtap_clock_get(void)
{
	mutex_lock(&users_lock);
	if (!nr_users++) {
		WRITE_ONCE(is_suspending, false);
		register_pm_notifier(&suspend_nb);
		pvclock_gtod_register_notifier(&timekeeper_nb);
	}
	mutex_unlock(&users_lock);
}

void ringtap_clock_put(void)
{
	mutex_lock(&users_lock);
	if (!--nr_users) {
		pvclock_gtod_unregister_notifier(&timekeeper_nb);
		unregister_pm_notifier(&suspend_nb);
	}
	mutex_unlock(&users_lock);
}

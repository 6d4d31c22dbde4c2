// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the ring lane from losing events when a traced module is unloaded.
 *
 * ftrace reuses the event types of an unloaded module. To keep old records from
 * being decoded as the new events, ftrace clears each instance in which one of
 * the module's events was enabled. That also discards the unread records of all
 * other events. If the lane drains the ring first, no old record is left, and
 * ftrace can be told not to clear the instance.
 */
#include <linux/rcupdate.h>

#include "module_unload.h"

/* How long a stalled recorder may delay the unloading of a module. */
#define DRAIN_TIMEOUT (2 * HZ)

/**
 * ringtap_handle_module_unload() - remove a module's events from the ring lane
 * @ring: the ring lane
 * @mod: the module that is being unloaded
 * @may_wait: wait for the recorder if the relay buffer is full
 *
 * If the ring cannot be drained in time, or if the snapshot buffer may still
 * hold records of @mod, ftrace clears the instance and each stream gets a gap.
 *
 * Context: may sleep. Call this with the monitor's module_lock held, after the
 * exit function of @mod has run and before ftrace removes its events.
 */
void ringtap_handle_module_unload(struct ringtap_ring *ring,
				  const struct module *mod, bool may_wait)
{
	bool drained;

	if (!ringtap_event_table_has_module(&ring->events, mod))
		return;

	/* Wait until the module's last events are committed to the ring. */
	synchronize_rcu();
	drained = ringtap_ring_drain_all(ring, may_wait ? DRAIN_TIMEOUT : 0) &&
		  !READ_ONCE(ring->has_swapped);

	ringtap_event_table_remove_module(&ring->events, mod, drained);

	/* Pages that the lane has already read may hold records of @mod too. */
	if (!drained)
		ringtap_ring_discard_pages(ring);
}

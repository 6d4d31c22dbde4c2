// SPDX-License-Identifier: GPL-2.0-only
/*
 * Remembers which cgroup ran on a CPU at which time. ftrace's records have no
 * cgroup, and by the time one is encoded its task may have moved or exited.
 */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "cgroup_log.h"
#include "compat/events.h"

static struct ringtap_cgroup_change *
change_at(const struct ringtap_cgroup_log *log, unsigned long number)
{
	return &log->changes[number & (log->size - 1)];
}

/*
 * Only a change that is followed by an event is kept. So a log as large as its
 * ring is enough, unless nearly every event is in another cgroup.
 */
int ringtap_cgroup_log_allocate(struct ringtap_cgroup_log *log,
				size_t ring_size, int cpu)
{
	ring_size = clamp_t(size_t, ring_size, SZ_64K, SZ_1G);
	log->size = rounddown_pow_of_two(ring_size / sizeof(*log->changes));
	log->changes = kvzalloc_node(log->size * sizeof(*log->changes),
				     GFP_KERNEL | __GFP_NOWARN,
				     cpu_to_node(cpu));
	return log->changes ? 0 : -ENOMEM;
}

void ringtap_cgroup_log_free(struct ringtap_cgroup_log *log)
{
	kvfree(log->changes);
}

static u64 id_of(const struct ringtap_cgroup_change *change, pid_t tid)
{
	return tid == change->prev_tid ? change->prev_id : change->id;
}

/* Returns true if the log already says that @tid is now in the cgroup @id. */
bool ringtap_cgroup_log_has(const struct ringtap_cgroup_log *log, pid_t tid,
			    u64 id)
{
	return log->head && id_of(change_at(log, log->head - 1), tid) == id;
}

/* A reader on another CPU moves events from the first counter to the last. */
static unsigned long count_events(struct trace_buffer *buffer, int cpu)
{
	unsigned long read, count;

	do {
		read = ring_buffer_read_events_cpu(buffer, cpu);
		count = ring_buffer_entries_cpu(buffer, cpu) +
			ring_buffer_overrun_cpu(buffer, cpu) + read;
	} while (read != ring_buffer_read_events_cpu(buffer, cpu));
	return count;
}

/* Context: the log's own CPU, with interrupts disabled. */
void ringtap_cgroup_log_add(struct ringtap_cgroup_log *log,
			    struct trace_buffer *buffer,
			    struct ringtap_cgroup_change change)
{
	unsigned long nr_events = count_events(buffer, smp_processor_id());

	change.time = compat_time_stamp(buffer);
	/*
	 * No record can need the last change if no event has followed it. That
	 * is certain only at a switch, when no event can be half written.
	 */
	if (log->head && change.prev_tid >= 0 && nr_events == log->nr_events) {
		*change_at(log, log->head - 1) = change;
		return;
	}

	log->nr_events = nr_events;
	/*
	 * The last store to the head must be visible before an old entry is
	 * overwritten, or the reader could trust a torn entry. Pairs with the
	 * smp_rmb() in ringtap_cgroup_log_find().
	 */
	smp_wmb();
	*change_at(log, log->head) = change;
	/*
	 * The entry must be visible before the head is, or the reader could use
	 * the old entry. Pairs with the acquire in ringtap_cgroup_log_find().
	 */
	smp_store_release(&log->head, log->head + 1);
}

/*
 * Returns the cgroup of @tid at @time, or 0 if the log no longer has it. The
 * times of successive calls must not decrease.
 */
u64 ringtap_cgroup_log_find(struct ringtap_cgroup_log *log, pid_t tid, u64 time)
{
	/*
	 * The loads from the entries must not pass this load, or they could
	 * return old ones. Pairs with the release in ringtap_cgroup_log_add().
	 */
	unsigned long head = smp_load_acquire(&log->head);
	struct ringtap_cgroup_change change;

	if (!head)
		return 0;
	if (head - log->cursor >= log->size)
		log->cursor = head - log->size + 1;
	while (log->cursor + 1 != head &&
	       READ_ONCE(change_at(log, log->cursor + 1)->time) <= time)
		log->cursor++;
	change = *change_at(log, log->cursor);

	/*
	 * The entry must be read before the head is read again, or a torn entry
	 * could pass the test. Pairs with the smp_wmb() in
	 * ringtap_cgroup_log_add().
	 */
	smp_rmb();
	if (READ_ONCE(log->head) - log->cursor >= log->size ||
	    change.time > time)
		return 0;
	return id_of(&change, tid);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Creates, sets up, starts, stops and frees a recording. */
#include <linux/ring_buffer.h>
#include <linux/slab.h>

#include "compat/core.h"
#include "recording.h"

/* Returns an ERR_PTR() on failure, or if the current task may not record. */
struct ringtap_recording *ringtap_recording_create(void)
{
	struct ringtap_recording *rec = kzalloc(sizeof(*rec),
						GFP_KERNEL_ACCOUNT);
	int err = rec ? ringtap_permission_init(&rec->permission) : -ENOMEM;

	if (err) {
		kfree(rec);
		return ERR_PTR(err);
	}
	kref_init(&rec->ref);
	mutex_init(&rec->lock);
	ringtap_notifications_init(&rec->notifications);
	return rec;
}

static int register_hooks(struct ringtap_recording *rec, u32 flags)
{
	int err;

	rec->monitor.may_delay_modules = !rec->permission.is_restricted;
	err = ringtap_monitor_init(&rec->monitor, &rec->ring, &rec->direct,
				   &rec->notifications);
	if (err)
		return err;
	if (flags & RINGTAP_SETUP_WATCH_TOP)
		ringtap_monitor_start_polling(&rec->monitor);
	if (flags & RINGTAP_SETUP_MARKERS)
		err = ringtap_markers_register(&rec->markers, &rec->instance,
					       &rec->cgroup);
	if (!err)
		err = ringtap_exits_init(&rec->exits, &rec->instance,
					 &rec->notifications);
	if (!err)
		return 0;

	ringtap_markers_unregister(&rec->markers);
	synchronize_rcu();
	ringtap_markers_destroy(&rec->markers);
	ringtap_monitor_destroy(&rec->monitor);
	return err;
}

int ringtap_recording_set_up(struct ringtap_recording *rec,
			     const struct ringtap_setup *setup,
			     const struct cpumask *cpus)
{
	int err;

	lockdep_assert_held(&rec->lock);
	if (rec->is_set_up)
		return -EBUSY;

	err = ringtap_instance_get(&rec->instance, setup->instance);
	if (err)
		return err;
	err = ringtap_ring_init(&rec->ring, &rec->instance, setup->uuid);
	if (err)
		goto put_instance;
	err = ringtap_direct_init(&rec->direct, &rec->instance, setup, cpus);
	if (err)
		goto destroy_ring;
	err = ringtap_cgroup_watch_init(&rec->cgroup, &rec->instance);
	if (err)
		goto destroy_direct;
	rec->ring.events.selection->find_cgroup = ringtap_cgroup_watch_find;
	rec->ring.events.selection->cgroups = &rec->cgroup;
	err = register_hooks(rec, setup->flags);
	if (err)
		goto destroy_cgroup;

	rec->is_set_up = true;
	return 0;

destroy_cgroup:
	ringtap_cgroup_watch_destroy(&rec->cgroup);
destroy_direct:
	ringtap_direct_destroy(&rec->direct);
destroy_ring:
	ringtap_ring_destroy(&rec->ring);
put_instance:
	ringtap_instance_put(&rec->instance);
	/* Zero the state again, because the caller may retry the setup. */
	memset_startat(rec, 0, instance);
	return err;
}

static void free_recording(struct kref *ref)
{
	struct ringtap_recording *rec =
		container_of(ref, struct ringtap_recording, ref);
	unsigned long grace_period;

	if (rec->is_set_up) {
		/*
		 * Do this while the monitor still runs. Otherwise a module
		 * could be unloaded with a probe on one of its tracepoints.
		 */
		mutex_lock(&rec->monitor.module_lock);
		ringtap_direct_unregister(&rec->direct);
		mutex_unlock(&rec->monitor.module_lock);
		ringtap_monitor_destroy(&rec->monitor);
		ringtap_markers_unregister(&rec->markers);
		ringtap_exits_unregister(&rec->exits);
		grace_period = get_state_synchronize_rcu();
		tracepoint_synchronize_unregister();
		/*
		 * The marker hook needs a normal RCU grace period. On some
		 * kernels, tracepoint_synchronize_unregister() does not wait
		 * for one.
		 */
		cond_synchronize_rcu(grace_period);

		ringtap_markers_destroy(&rec->markers);
		ringtap_exits_destroy(&rec->exits);
		ringtap_direct_destroy(&rec->direct);
		ringtap_cgroup_watch_destroy(&rec->cgroup);
		ringtap_ring_destroy(&rec->ring);
		ringtap_instance_put(&rec->instance);
	}
	ringtap_permission_release(&rec->permission);
	ringtap_notifications_destroy(&rec->notifications);
	mutex_destroy(&rec->lock);
	kfree(rec);
}

void ringtap_recording_put(struct ringtap_recording *rec)
{
	kref_put(&rec->ref, free_recording);
}

/* Returns NULL if @id is not a valid lane. */
struct ringtap_lane *ringtap_recording_lane(struct ringtap_recording *rec,
					    u32 id)
{
	switch (id) {
	case RINGTAP_LANE_RING:
		return &rec->ring.lane;
	case RINGTAP_LANE_DIRECT:
		return &rec->direct.lane;
	default:
		return NULL;
	}
}

/*
 * The first request must come before the direct lane has events, because each
 * event keeps its own pointer to the cgroup.
 */
int ringtap_recording_set_cgroup(struct ringtap_recording *rec,
				 const struct ringtap_cgroup *request)
{
	int err;

	lockdep_assert_held(&rec->lock);
	if (!rec->cgroup.cgroup && (rec->has_direct_events || rec->running))
		return -EBUSY;

	err = ringtap_cgroup_watch_limit(&rec->cgroup, request);
	rec->direct.cgroup = rec->cgroup.cgroup;
	return err || !rec->running ? err :
				      ringtap_cgroup_watch_start(&rec->cgroup);
}

/* Call this before adding an event with RINGTAP_EVENT_CGROUP. */
int ringtap_recording_log_cgroups(struct ringtap_recording *rec)
{
	lockdep_assert_held(&rec->lock);
	rec->cgroup.wants_log = true;
	return rec->running && !(rec->cgroup.has_log && rec->cgroup.is_running) ?
		       ringtap_cgroup_watch_start(&rec->cgroup) :
		       0;
}

int ringtap_recording_change_event(struct ringtap_recording *rec,
				   const struct ringtap_change *change)
{
	struct trace_event_file *file;
	int err = -ENOENT;

	mutex_lock(&rec->monitor.module_lock);
	file = ringtap_direct_find_file(&rec->direct, change->id);
	if (file)
		err = ringtap_event_table_skip(&rec->ring.events, file);
	if (!err)
		err = ringtap_direct_change_event(&rec->direct, change->id,
						  change->flags);
	mutex_unlock(&rec->monitor.module_lock);
	return err;
}

/*
 * This does not change the instance's tracing_on. The recorder sets it after
 * the start, and clears it before the stop.
 */
int ringtap_recording_start(struct ringtap_recording *rec)
{
	int err;

	lockdep_assert_held(&rec->lock);
	if (rec->running)
		return -EALREADY;

	err = ringtap_cgroup_watch_start(&rec->cgroup);
	if (err)
		return err;
	err = ringtap_direct_start(&rec->direct);
	if (err) {
		ringtap_cgroup_watch_stop(&rec->cgroup);
		return err;
	}
	ringtap_ring_start(&rec->ring);
	ringtap_monitor_set_active(&rec->monitor, true);
	rec->running = true;
	return 0;
}

/*
 * After this returns, no more events are written, so flushing each stream
 * returns all remaining events.
 */
int ringtap_recording_stop(struct ringtap_recording *rec)
{
	lockdep_assert_held(&rec->lock);
	if (!rec->running)
		return -EALREADY;

	rec->running = false;
	ringtap_monitor_set_active(&rec->monitor, false);
	ringtap_ring_stop(&rec->ring);
	ringtap_direct_disable(&rec->direct);
	/*
	 * Wait for the events that are still being written. Writers to both
	 * lanes cannot be preempted before they commit, so one grace period is
	 * enough.
	 */
	synchronize_rcu();
	ringtap_direct_end_packets(&rec->direct);
	ringtap_cgroup_watch_stop(&rec->cgroup);
	return 0;
}

/*
 * Called when /dev/ringtap is closed. If the recording still runs, the recorder
 * probably died, so turn tracing off and stop the recording on its behalf.
 */
void ringtap_recording_close(struct ringtap_recording *rec)
{
	mutex_lock(&rec->lock);
	if (rec->running) {
		ring_buffer_record_off(ringtap_instance_buffer(&rec->instance));
		ringtap_recording_stop(rec);
	}
	mutex_unlock(&rec->lock);
}

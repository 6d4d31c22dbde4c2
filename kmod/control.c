// SPDX-License-Identifier: GPL-2.0-only
/* /dev/ringtap: validates each ioctl and applies it to the file's recording. */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control.h"
#include "direct/function.h"
#include "direct/graph.h"
#include "stream_file.h"

#define SETUP_FLAGS                                            \
	(RINGTAP_SETUP_MONO_CLOCK | RINGTAP_SETUP_PID_FILTER | \
	 RINGTAP_SETUP_MARKERS | RINGTAP_SETUP_WATCH_TOP)
/* These flags are only for the direct lane, and are not stored in the plan. */
#define REQUEST_FLAGS                                     \
	(RINGTAP_EVENT_ONLY_ASK | RINGTAP_EVENT_SAY_WHY | \
	 GENERAL_PROBE_FLAGS | RINGTAP_EVENT_MODULES)

union request {
	struct ringtap_version version;
	struct ringtap_setup setup;
	struct ringtap_user_setup user_setup;
	struct ringtap_event event;
	struct ringtap_change change;
	struct ringtap_functions functions;
	struct ringtap_graph_functions graph;
	struct ringtap_cgroup cgroup;
	struct ringtap_buffers buffers;
	struct ringtap_stream_id stream;
	struct ringtap_tasks tasks;
	u32 notifications;
	u32 user_bytes;
	u32 event_id;
	u32 follows_ring;
	u64 ring_size;
};

static bool is_name(const char name[RINGTAP_NAME_SIZE])
{
	return memchr(name, '\0', RINGTAP_NAME_SIZE);
}

static int get_version(struct ringtap_recording *rec, union request *request)
{
	request->version.abi = RINGTAP_ABI_VERSION;
	request->version.nr_cpus = nr_cpu_ids;
	request->version.features =
		RINGTAP_FEATURE_SAY_WHY | RINGTAP_FEATURE_USER_BYTES |
		RINGTAP_FEATURE_FRESH_COUNTS | RINGTAP_FEATURE_HOLD_MODULES |
		RINGTAP_FEATURE_NOTICE_CLEARED | RINGTAP_FEATURE_CHANGES;
	if (ringtap_direct_has_probes())
		request->version.features |= RINGTAP_FEATURE_PROBE_FLAGS;
	if (rec->permission.is_restricted)
		request->version.features |= RINGTAP_FEATURE_RESTRICTED;
	if (IS_ENABLED(CONFIG_CGROUPS))
		request->version.features |= RINGTAP_FEATURE_CGROUP;
	/*
	 * marker.c needs the task's write counter to detect duplicate markers.
	 */
	if (IS_ENABLED(CONFIG_TASK_XACCT))
		request->version.features |= RINGTAP_FEATURE_MARKER_ONCE;
	return 0;
}

static int set_up(struct ringtap_recording *rec, union request *request)
{
	const struct ringtap_setup *setup = &request->setup;
	size_t mask_size = min_t(size_t, setup->cpumask_size, cpumask_size());
	struct cpumask *cpus;
	int err;

	if (setup->abi != RINGTAP_ABI_VERSION)
		return -EPROTO;
	if (setup->flags & ~SETUP_FLAGS ||
	    setup->context >> RINGTAP_NR_CONTEXT_ITEMS ||
	    !is_name(setup->instance) || (!mask_size && setup->cpumask))
		return -EINVAL;
	cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	if (!cpus)
		return -ENOMEM;

	if (!mask_size)
		cpumask_copy(cpus, cpu_possible_mask);
	if (copy_from_user(cpumask_bits(cpus), u64_to_user_ptr(setup->cpumask),
			   mask_size))
		err = -EFAULT;
	else
		err = ringtap_recording_set_up(rec, setup, cpus);
	kfree(cpus);
	return err;
}

static int set_up_for_user(struct ringtap_recording *rec, union request *request)
{
	struct file *pipe;
	int err;

	if (!is_name(request->setup.instance))
		return -EINVAL;
	if (rec->is_set_up)
		return -EBUSY;
	pipe = ringtap_permission_claim(&rec->permission, &request->user_setup);
	if (IS_ERR(pipe))
		return PTR_ERR(pipe);

	/* Both requests start with the same structure. */
	err = set_up(rec, request);
	if (err)
		ringtap_permission_release(&rec->permission);
	fput(pipe);
	return err;
}

static struct ringtap_plan *plan_from_user(const struct ringtap_event *event)
{
	struct ringtap_plan *plan;
	int err = -EFAULT;

	if (event->flags > U16_MAX || event->nr_ops > RINGTAP_MAX_OPS)
		return ERR_PTR(-EINVAL);
	plan = kzalloc(struct_size(plan, ops, event->nr_ops), GFP_KERNEL);
	if (!plan)
		return ERR_PTR(-ENOMEM);

	plan->id = event->id;
	plan->flags = event->flags & ~(REQUEST_FLAGS | RINGTAP_EVENT_CGROUP);
	plan->tags = event->tags;
	plan->nr_ops = event->nr_ops;
	if (!copy_from_user(plan->ops, u64_to_user_ptr(event->ops),
			    flex_array_size(plan, ops, plan->nr_ops))) {
		plan->has_cgroup = event->flags & RINGTAP_EVENT_CGROUP;
		if (ringtap_plan_check(plan))
			return plan;
		err = -EINVAL;
	}
	kfree(plan);
	return ERR_PTR(err);
}

/* Only RINGTAP_IOC_START can start the function tracer. */
static bool may_add_while_running(const struct ringtap_recording *rec,
				  const struct ringtap_event *event)
{
	return event->flags & RINGTAP_EVENT_MODULES && rec->direct.lane.chan &&
	       strcmp(event->name, "function");
}

static int add_event(struct ringtap_recording *rec, union request *request)
{
	const struct ringtap_event *event = &request->event;
	bool only_ask = event->flags & RINGTAP_EVENT_ONLY_ASK;
	struct ringtap_plan *plan;
	int err;

	if (event->lane >= RINGTAP_NR_LANES || event->reserved ||
	    !is_name(event->system) || !is_name(event->name) ||
	    event->flags &
		    (event->lane == RINGTAP_LANE_DIRECT ? RINGTAP_EVENT_CGROUP :
							  REQUEST_FLAGS))
		return -EINVAL;
	if (!ringtap_may_add_event(&rec->permission, event))
		return -EPERM;
	err = event->flags & RINGTAP_EVENT_CGROUP ?
		      ringtap_recording_log_cgroups(rec) :
		      0;
	if (err)
		return err;
	plan = plan_from_user(event);
	if (IS_ERR(plan))
		return PTR_ERR(plan);

	mutex_lock(&rec->monitor.module_lock);
	if (event->lane == RINGTAP_LANE_RING)
		err = ringtap_event_table_add(&rec->ring.events, &rec->instance,
					      event, plan);
	else if (rec->running && !may_add_while_running(rec, event))
		err = -EBUSY;
	else
		err = ringtap_direct_add_event(&rec->direct, event, plan);
	mutex_unlock(&rec->monitor.module_lock);
	rec->has_direct_events |= !err && !only_ask &&
				  event->lane == RINGTAP_LANE_DIRECT;
	if (err || only_ask)
		kfree(plan);
	return err > 0 && !(event->flags & RINGTAP_EVENT_SAY_WHY) ?
		       -EOPNOTSUPP :
		       err;
}

static int change_event(struct ringtap_recording *rec, union request *request)
{
	if (request->change.flags & ~GENERAL_PROBE_FLAGS)
		return -EINVAL;
	return ringtap_recording_change_event(rec, &request->change);
}

static int remove_event(struct ringtap_recording *rec, union request *request)
{
	int err;

	mutex_lock(&rec->monitor.module_lock);
	err = ringtap_direct_remove_event(&rec->direct, request->event_id);
	mutex_unlock(&rec->monitor.module_lock);
	return err;
}

static int follow_ring(struct ringtap_recording *rec, union request *request)
{
	if (request->follows_ring > 1)
		return -EINVAL;
	ringtap_direct_follow_ring(&rec->direct, request->follows_ring);
	return 0;
}

static int grow_ring(struct ringtap_recording *rec, union request *request)
{
	if (request->ring_size > INT_MAX)
		return -EINVAL;
	return ringtap_ring_grow(&rec->ring, request->ring_size);
}

static int set_user_bytes(struct ringtap_recording *rec, union request *request)
{
	if (request->user_bytes > RINGTAP_MAX_USER_BYTES)
		return -EINVAL;
	if (rec->permission.is_restricted && !rec->permission.may_set_user_bytes)
		return -EPERM;
	rec->direct.user_bytes = request->user_bytes;
	rec->direct.has_user_bytes = true;
	return 0;
}

static int add_functions(struct ringtap_recording *rec, union request *request)
{
	struct ringtap_functions *functions = &request->functions;

	/*
	 * Reject a leading '!'. ftrace would remove the matching functions from
	 * the filter, and an empty filter traces every function.
	 */
	if (functions->flags & ~RINGTAP_FUNCTIONS_HIDE || functions->reserved ||
	    !is_name(functions->pattern) || !functions->pattern[0] ||
	    functions->pattern[0] == '!')
		return -EINVAL;
	return ringtap_function_add_pattern(&rec->direct, functions->pattern,
					    functions->flags &
						    RINGTAP_FUNCTIONS_HIDE);
}

static int add_graph(struct ringtap_recording *rec, union request *request)
{
	const struct ringtap_graph_functions *graph = &request->graph;
	const u64 __user *from = u64_to_user_ptr(graph->addresses);
	unsigned long *addresses;
	int err = 0;
	u64 address;
	u32 i;

	if (!graph->count || graph->count > RINGTAP_MAX_GRAPH_FUNCTIONS ||
	    graph->reserved)
		return -EINVAL;
	addresses = kvcalloc(graph->count, sizeof(*addresses), GFP_KERNEL);
	if (!addresses)
		return -ENOMEM;

	for (i = 0; i < graph->count && !err; i++) {
		if (copy_from_user(&address, from + i, sizeof(address)))
			err = -EFAULT;
		addresses[i] = address;
	}
	err = err ?: ringtap_graph_add(&rec->direct, addresses, graph->count);
	kvfree(addresses);
	return err;
}

static int set_cgroup(struct ringtap_recording *rec, union request *request)
{
	if (request->cgroup.flags & ~RINGTAP_CGROUP_RING)
		return -EINVAL;
	return ringtap_recording_set_cgroup(rec, &request->cgroup);
}

static int allocate(struct ringtap_recording *rec, union request *request)
{
	const struct ringtap_buffers *buffers = &request->buffers;
	struct ringtap_lane *lane = ringtap_recording_lane(rec, buffers->lane);
	u32 flags = buffers->lane == RINGTAP_LANE_DIRECT ?
			    RINGTAP_BUFFERS_OVERWRITE :
			    0;

	if (!lane || buffers->flags & ~flags || buffers->nr_subbufs < 2 ||
	    buffers->subbuf_size < RINGTAP_MIN_SUBBUF_SIZE ||
	    buffers->subbuf_size > RINGTAP_MAX_SUBBUF_SIZE ||
	    !PAGE_ALIGNED(buffers->subbuf_size))
		return -EINVAL;
	if (rec->running)
		return -EBUSY;
	if (buffers->lane == RINGTAP_LANE_RING)
		return ringtap_ring_allocate(&rec->ring, buffers);
	return ringtap_lane_allocate(lane, buffers);
}

static int open_stream(struct ringtap_recording *rec, union request *request)
{
	struct ringtap_lane *lane =
		ringtap_recording_lane(rec, request->stream.lane);
	u32 cpu = request->stream.cpu;

	if (!lane || cpu >= nr_cpu_ids)
		return -EINVAL;
	if (!cpu_possible(cpu))
		return -ENODEV;
	return ringtap_stream_file_open(rec, per_cpu_ptr(lane->streams, cpu));
}

static int own_thread(struct ringtap_recording *rec, union request *request)
{
	return ringtap_event_table_add_own_thread(&rec->ring.events,
						  current->pid);
}

static int start(struct ringtap_recording *rec, union request *request)
{
	return ringtap_recording_start(rec);
}

static int stop(struct ringtap_recording *rec, union request *request)
{
	return ringtap_recording_stop(rec);
}

static int list_tasks(struct ringtap_recording *rec, union request *request)
{
	struct ringtap_tasks *list = &request->tasks;
	struct ringtap_task *tasks;
	int err = 0;
	u32 i;

	if (list->set > RINGTAP_TASKS_EXITED || !list->count ||
	    list->count > RINGTAP_MAX_TASKS)
		return -EINVAL;
	/* /proc may hide the tasks that have no events. */
	if (list->set == RINGTAP_TASKS_LIVE && rec->permission.is_restricted)
		return -EPERM;
	if (list->set == RINGTAP_TASKS_EXITED)
		list->count = min_t(u32, list->count, MAX_EXITS);
	tasks = kvcalloc(list->count, sizeof(*tasks),
			 GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!tasks)
		return -ENOMEM;

	if (list->set == RINGTAP_TASKS_LIVE)
		list->count = ringtap_list_live_tasks(tasks, list->count);
	else
		list->count = ringtap_exits_take(&rec->exits, tasks,
						 list->count);
	/* The event sched_process_exit does not show the parent. */
	for (i = 0; rec->permission.is_restricted && i < list->count; i++)
		tasks[i].ppid = 0;
	if (copy_to_user(u64_to_user_ptr(list->tasks), tasks,
			 list->count * sizeof(*tasks)))
		err = -EFAULT;
	kvfree(tasks);
	return err;
}

static int take_notifications(struct ringtap_recording *rec,
			      union request *request)
{
	request->notifications =
		ringtap_monitor_take_notifications(&rec->monitor);
	return 0;
}

static int resume(struct ringtap_recording *rec, union request *request)
{
	ringtap_monitor_resume(&rec->monitor);
	return 0;
}

static int hold_modules(struct ringtap_recording *rec, union request *request)
{
	WRITE_ONCE(rec->monitor.holds_modules, true);
	return 0;
}

static const struct handler {
	unsigned int cmd;
	int (*handle)(struct ringtap_recording *rec, union request *request);
	bool before_setup;
	bool needs_admin;
} handlers[] = {
	{ RINGTAP_IOC_VERSION, get_version, true },
	{ RINGTAP_IOC_SETUP, set_up, true, .needs_admin = true },
	{ RINGTAP_IOC_USER_SETUP, set_up_for_user, true },
	{ RINGTAP_IOC_ADD_EVENT, add_event },
	{ RINGTAP_IOC_ADD_FUNCTIONS, add_functions },
	{ RINGTAP_IOC_ADD_GRAPH, add_graph, .needs_admin = true },
	{ RINGTAP_IOC_CGROUP, set_cgroup, .needs_admin = true },
	{ RINGTAP_IOC_USER_BYTES, set_user_bytes },
	{ RINGTAP_IOC_ALLOCATE, allocate },
	{ RINGTAP_IOC_OPEN_STREAM, open_stream },
	{ RINGTAP_IOC_OWN_THREAD, own_thread },
	{ RINGTAP_IOC_START, start },
	{ RINGTAP_IOC_STOP, stop },
	{ RINGTAP_IOC_TASKS, list_tasks },
	{ RINGTAP_IOC_NOTICES, take_notifications },
	{ RINGTAP_IOC_RESUME, resume },
	{ RINGTAP_IOC_HOLD_MODULES, hold_modules, .needs_admin = true },
	{ RINGTAP_IOC_CHANGE_EVENT, change_event },
	{ RINGTAP_IOC_REMOVE_EVENT, remove_event },
	{ RINGTAP_IOC_FOLLOW_RING, follow_ring },
	{ RINGTAP_IOC_GROW_RING, grow_ring, .needs_admin = true },
};

static const struct handler *find_handler(unsigned int cmd)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].cmd == cmd)
			return &handlers[i];
	return NULL;
}

static long control_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	const struct handler *handler = find_handler(cmd);
	struct ringtap_recording *rec = file->private_data;
	void __user *argp = (void __user *)arg;
	union request request;
	int ret = -ENXIO;

	if (!handler)
		return -ENOTTY;
	if (handler->needs_admin && rec->permission.is_restricted)
		return -EPERM;

	memset(&request, 0, sizeof(request));
	if (_IOC_DIR(cmd) == _IOC_NONE && arg)
		return -EINVAL;
	if (_IOC_DIR(cmd) & _IOC_WRITE &&
	    copy_from_user(&request, argp, _IOC_SIZE(cmd)))
		return -EFAULT;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (rec->is_set_up || handler->before_setup)
		ret = handler->handle(rec, &request);
	mutex_unlock(&rec->lock);

	if (ret >= 0 && _IOC_DIR(cmd) & _IOC_READ &&
	    copy_to_user(argp, &request, _IOC_SIZE(cmd)))
		return -EFAULT;
	return ret;
}

static __poll_t control_poll(struct file *file, poll_table *table)
{
	struct ringtap_recording *rec = file->private_data;

	return ringtap_notifications_poll(&rec->notifications, file, table);
}

static int control_open(struct inode *inode, struct file *file)
{
	int err;

	/*
	 * Lockdown blocks tracefs, but the direct lane does not go through
	 * tracefs, so apply the same check here.
	 */
	err = security_locked_down(LOCKDOWN_TRACEFS);
	if (err)
		return err;

	file->private_data = ringtap_recording_create();
	if (IS_ERR(file->private_data))
		return PTR_ERR(file->private_data);
	return nonseekable_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	ringtap_recording_close(file->private_data);
	ringtap_recording_put(file->private_data);
	return 0;
}

const struct file_operations ringtap_control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.poll = control_poll,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

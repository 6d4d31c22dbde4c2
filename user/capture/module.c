// SPDX-License-Identifier: GPL-2.0-only
/* Captures events through ringtap.ko. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "capture/device.h"
#include "capture/proc.h"
#include "capture/relay.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define LARGE_PACKET (256 * KIB)
#define PACKETS_PER_BUFFER 8
/*
 * For this many functions, the kernel needs 512 KiB of contiguous memory. Smaller
 * requests need less, but each one patches the kernel's code.
 */
#define GRAPH_BATCH 16000

struct module_capture {
	struct capture capture;
	bool is_restricted;
	u32 direct_flags;
	struct ringtap_buffers lanes[RINGTAP_NR_LANES];
};

static struct module_capture *to_module(struct capture *capture)
{
	return container_of(capture, struct module_capture, capture);
}

/* Returns 0 or a negative errno. */
static int request(const struct capture *capture, unsigned long code,
		   void *argument)
{
	return ioctl(capture->notification_fd, code, argument) ? -errno : 0;
}

static int add_event(struct capture *capture, const struct event_class *class,
		     enum ringtap_lane_id lane, u32 flags)
{
	u32 usual = to_module(capture)->direct_flags;

	if (lane != RINGTAP_LANE_DIRECT)
		return device_add_event(capture->notification_fd, class, lane,
					flags);
	if (capture->has_probe_flags || !(flags & ~RINGTAP_EVENT_ONLY_ASK))
		return device_add_event(capture->notification_fd, class, lane,
					usual | flags);
	/* Another cause would be more useful to know than the module's age. */
	return device_add_event(capture->notification_fd, class, lane, usual | RINGTAP_EVENT_ONLY_ASK) ?:
		       -ENOSYS;
}

static int set_cgroup(struct capture *capture, u32 flags)
{
	struct ringtap_cgroup cgroup = { capture->config.cgroup_fd, flags };
	int err = request(capture, RINGTAP_IOC_CGROUP, &cgroup);

	return err ? fail_with(err, "the module cannot apply --cgroup") : 0;
}

static int limit_ring(struct capture *capture)
{
	return set_cgroup(capture, RINGTAP_CGROUP_RING);
}

static int add_graph(struct capture *capture, const u64 *addresses,
		     size_t count)
{
	size_t batch = GRAPH_BATCH;

	while (count) {
		struct ringtap_graph_functions graph = {
			.count = min_u64(count, batch),
			.addresses = (uintptr_t)addresses,
		};
		int err = request(capture, RINGTAP_IOC_ADD_GRAPH, &graph);

		if (err == -ENOMEM && batch > GRAPH_BATCH / 16) {
			batch /= 2;
			continue;
		}
		if (err)
			return fail(
				"the module cannot hook the functions: %s; --lane ring uses ftrace's own tracer",
				strerror(-err));
		addresses += graph.count;
		count -= graph.count;
	}
	return 0;
}

static int add_functions(struct capture *capture, const char *pattern,
			 bool hide)
{
	struct ringtap_functions functions = {
		.flags = hide ? RINGTAP_FUNCTIONS_HIDE : 0
	};

	if (snprintf(functions.pattern, sizeof(functions.pattern), "%s",
		     pattern) >= RINGTAP_NAME_SIZE)
		return -ENAMETOOLONG;
	return request(capture, RINGTAP_IOC_ADD_FUNCTIONS, &functions);
}

/*
 * The direct lane buffers its events in relay, so its relay buffer gets the
 * requested size. The ring lane buffers its events in ftrace's ring, so it
 * needs only two relay sub-buffers to pass them through.
 */
static struct ringtap_buffers choose_geometry(
	const struct capture_config *config, enum ringtap_lane_id lane)
{
	u64 largest_record = lane == RINGTAP_LANE_RING ?
				     config->trace->page_size :
				     4 * KIB;
	u64 size = min_u64(config->buffer_size / PACKETS_PER_BUFFER,
			   LARGE_PACKET);
	struct ringtap_buffers geometry = { .lane = lane, .nr_subbufs = 2 };

	if (lane == RINGTAP_LANE_RING)
		size = min_u64(config->ftrace->ring_size / PACKETS_PER_BUFFER,
			       LARGE_PACKET) /
		       2;
	if (config->max_packet_size)
		size = min_u64(size, config->max_packet_size);
	geometry.subbuf_size = round_up(max_u64(size, 2 * largest_record),
					getpagesize());
	if (lane == RINGTAP_LANE_DIRECT)
		geometry.nr_subbufs = min_u64(
			max_u64(config->buffer_size / geometry.subbuf_size, 2),
			UINT32_MAX);
	if (lane == RINGTAP_LANE_DIRECT && config->keeps_newest)
		geometry.flags = RINGTAP_BUFFERS_OVERWRITE;
	return geometry;
}

static int allocate(struct capture *capture, bool has_direct)
{
	struct module_capture *module = to_module(capture);
	unsigned int flags = INSTANCE_WATCH_MODULE;
	u32 lane;

	if (device_features(capture->notification_fd) &
	    RINGTAP_FEATURE_FRESH_COUNTS)
		flags |= INSTANCE_WATCH_MAY_READ;
	if (capture_open_watch(capture, flags))
		return -1;

	for (lane = 0; lane < RINGTAP_NR_LANES; lane++) {
		struct ringtap_buffers *geometry = &module->lanes[lane];
		int err;

		if (lane == RINGTAP_LANE_DIRECT && !has_direct)
			continue;
		*geometry = choose_geometry(&capture->config, lane);
		err = request(capture, RINGTAP_IOC_ALLOCATE, geometry);
		if (err == -ENOMEM)
			return fail(
				"there is not enough memory for a buffer of %s on each CPU; lower -b",
				format_size(capture->config.buffer_size).text);
		if (err)
			return fail_with(
				err, "the module cannot allocate its buffers");
		capture->buffer_size += (u64)geometry->subbuf_size *
					geometry->nr_subbufs;
	}
	return 0;
}

static bool has_been_online(struct capture *capture, u32 cpu)
{
	const struct ringtap_stream_id id = { RINGTAP_LANE_RING, cpu };
	int fd __autoclose = ioctl(capture->notification_fd,
				   RINGTAP_IOC_OPEN_STREAM, &id);

	return fd >= 0;
}

static struct tap *open_tap(struct capture *capture, u32 cpu)
{
	return relay_tap_open(capture, to_module(capture)->lanes, cpu);
}

static void own_thread(struct capture *capture)
{
	request(capture, RINGTAP_IOC_OWN_THREAD, NULL);
}

static int start(struct capture *capture)
{
	int err;

	instance_watch_start(capture->watch);
	err = request(capture, RINGTAP_IOC_START, NULL);
	return err ? fail_with(err, "the module cannot start") : 0;
}

static int stop(struct capture *capture)
{
	int err = request(capture, RINGTAP_IOC_STOP, NULL);

	return err ? fail_with(err, "the module cannot stop") : 0;
}

static u32 take_notifications(struct capture *capture)
{
	u32 notifications = 0;

	request(capture, RINGTAP_IOC_NOTICES, &notifications);
	return notifications;
}

static void resume(struct capture *capture)
{
	request(capture, RINGTAP_IOC_RESUME, NULL);
}

static void list_set(struct capture *capture, enum ringtap_task_set set,
		     struct task_list *found)
{
	u32 room, i;

	if (set == RINGTAP_TASKS_LIVE && to_module(capture)->is_restricted) {
		proc_list_tasks(found);
		return;
	}
	for (room = 512; room <= RINGTAP_MAX_TASKS; room *= 4) {
		struct ringtap_task *tasks __autofree =
			xzalloc(room * sizeof(*tasks));
		struct ringtap_tasks list = { .set = set,
					      .count = room,
					      .tasks = (uintptr_t)tasks };

		if (request(capture, RINGTAP_IOC_TASKS, &list))
			return;
		/*
		 * A full array may have left tasks out. The list of live tasks
		 * cannot be continued, so request it again with more room.
		 */
		if (list.count == room && set == RINGTAP_TASKS_LIVE)
			continue;
		for (i = 0; i < list.count; i++)
			vec_push(found, tasks[i]);
		if (list.count < room)
			return;
	}
}

static void list_tasks(struct capture *capture, struct task_list *tasks)
{
	list_set(capture, RINGTAP_TASKS_LIVE, tasks);
}

static void collect_set(struct capture *capture, enum ringtap_task_set set,
			struct task_names *names)
{
	struct task_list tasks = {};
	size_t i;

	list_set(capture, set, &tasks);
	/*
	 * Exited tasks are listed newest first. Go backwards, so that the
	 * newest name wins if an id was reused.
	 */
	for (i = tasks.count; i--;)
		task_names_set(names, tasks.items[i].tid, tasks.items[i].comm);
	free(tasks.items);
}

static void collect_names(struct capture *capture, struct task_names *names,
			  bool live_too)
{
	collect_set(capture, RINGTAP_TASKS_EXITED, names);
	if (!live_too)
		return;
	collect_set(capture, RINGTAP_TASKS_LIVE, names);
	/* A task may have exited between the two requests above. */
	collect_set(capture, RINGTAP_TASKS_EXITED, names);
}

static void close_capture(struct capture *capture)
{
	instance_watch_release(capture->watch);
	close(capture->notification_fd);
	instance_watch_close(capture->watch);
	free(to_module(capture));
}

static const struct capture_ops module_ops = {
	.add_event = add_event,
	.add_functions = add_functions,
	.limit_ring = limit_ring,
	.add_graph = add_graph,
	.allocate = allocate,
	.has_been_online = has_been_online,
	.open_tap = open_tap,
	.own_thread = own_thread,
	.start = start,
	.take_notifications = take_notifications,
	.resume = resume,
	.collect_names = collect_names,
	.list_tasks = list_tasks,
	.stop = stop,
	.close = close_capture,
};

static int set_up(struct capture *capture, struct ringtap_setup *setup)
{
	const struct capture_config *config = &capture->config;
	int err;

	if (to_module(capture)->is_restricted &&
	    (config->cgroup_fd >= 0 || config->context & ~RINGTAP_USER_CONTEXT))
		return fail(
			"%s needs root, as tracefs does not show that; run this with sudo",
			config->cgroup_fd >= 0 ?
				"--cgroup" :
				"--context with more than pid and comm");
	if ((config->cgroup_fd >= 0 ||
	     config->context & 1u << RINGTAP_CONTEXT_CGROUP) &&
	    !(device_features(capture->notification_fd) &
	      RINGTAP_FEATURE_CGROUP))
		return fail(
			"the loaded module is too old for cgroups; `sudo rmmod ringtap`, and load the module that came with this program");
	err = device_set_up(capture->notification_fd, &config->ftrace->instance,
			    setup);
	if (err)
		return fail_with(err, "the module cannot record in %s",
				 config->ftrace->instance.path);
	return config->cgroup_fd >= 0 ? set_cgroup(capture, 0) : 0;
}

/* Takes ownership of @device_fd, even on failure. */
struct capture *module_capture_open(int device_fd,
				    const struct capture_config *config)
{
	struct module_capture *module = xzalloc(sizeof(*module));
	const struct ftrace *ftrace = config->ftrace;
	struct ringtap_setup setup = { .context = config->context };

	module->capture = (struct capture){ &module_ops, *config,
					    .is_module = true,
					    .notification_fd = device_fd };

	module->is_restricted = device_is_restricted(device_fd);
	if (streq(config->trace->clock.name, "mono"))
		setup.flags |= RINGTAP_SETUP_MONO_CLOCK;
	if (ftrace->config->pids.count || !ftrace->instance.is_new)
		setup.flags |= RINGTAP_SETUP_PID_FILTER;
	if (ftrace->is_private && !module->is_restricted) {
		module->capture.copies_markers = true;
		setup.flags |= RINGTAP_SETUP_MARKERS;
		module->capture.repeats_markers =
			!(device_features(device_fd) &
			  RINGTAP_FEATURE_MARKER_ONCE);
	}
	if (config->keeps_newest)
		setup.flags |= RINGTAP_SETUP_WATCH_TOP;
	if (ftrace->config->has_cpus) {
		setup.cpumask = (uintptr_t)&ftrace->config->cpus;
		setup.cpumask_size = sizeof(ftrace->config->cpus);
	}
	memcpy(setup.uuid, config->trace->uuid, sizeof(setup.uuid));

	if (!set_up(&module->capture, &setup)) {
		module->direct_flags = device_prepare_direct(device_fd,
							     &ftrace->instance);
		module->capture.has_probe_flags = module->direct_flags &
						  RINGTAP_EVENT_MODULES;
		return &module->capture;
	}
	close_capture(&module->capture);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends valid and invalid requests to the module, and prints each request whose
 * result is not the expected one.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "expect.h"

#define SUBBUF_SIZE 65536
#define MAP_SIZE (2UL * SUBBUF_SIZE)

#define SETUP(expected, ...) ASK(expected, SETUP, ringtap_setup, __VA_ARGS__)
#define ALLOCATE(expected, ...) \
	ASK(expected, ALLOCATE, ringtap_buffers, __VA_ARGS__)
#define EVENT(expected, ...) \
	ASK(expected, ADD_EVENT, ringtap_event, __VA_ARGS__)

static void check_setup(const char *instance)
{
	struct ringtap_setup setup = { .abi = RINGTAP_ABI_VERSION };

	EXPECT(ENOTTY, ioctl(device, _IO(RINGTAP_IOC_MAGIC, 0x7f), 0));
	EXPECT(ENXIO, ioctl(device, RINGTAP_IOC_START, 0));
	EXPECT(EFAULT, ioctl(device, RINGTAP_IOC_SETUP, 8));
	SETUP(EPROTO, .abi = RINGTAP_ABI_VERSION + 1);
	SETUP(EINVAL, RINGTAP_ABI_VERSION, .flags = 1u << 31);
	SETUP(EINVAL, RINGTAP_ABI_VERSION, .context = 1u << 31);
	SETUP(EFAULT, RINGTAP_ABI_VERSION, .cpumask_size = 8, .cpumask = 8);
	SETUP(ENOENT, RINGTAP_ABI_VERSION, .instance = "no such instance");
	memset(setup.instance, 'x', sizeof(setup.instance));
	EXPECT(EINVAL, ioctl(device, RINGTAP_IOC_SETUP, &setup));

	snprintf(setup.instance, sizeof(setup.instance), "%s", instance);
	EXPECT(0, ioctl(device, RINGTAP_IOC_SETUP, &setup));
	EXPECT(EBUSY, ioctl(device, RINGTAP_IOC_SETUP, &setup));
}

static void check_events(void)
{
	static const struct ringtap_op bad_kind = { RINGTAP_NR_OPS, 8, 4 },
				       too_far = { RINGTAP_OP_COPY, 8, 4000 },
				       good = { RINGTAP_OP_COPY, 8, 16 };

	EVENT(EINVAL, .lane = RINGTAP_NR_LANES);
	EVENT(EINVAL, .reserved = 1);
	EVENT(EINVAL, .flags = 1u << 16);
	EVENT(EINVAL, .id = RINGTAP_EXTENDED_ID);
	EVENT(EINVAL, .nr_ops = RINGTAP_MAX_OPS + 1);
	EVENT(EFAULT, .nr_ops = 1, .ops = 8);
	EVENT(EINVAL, .nr_ops = 1, .ops = (uintptr_t)&bad_kind);
	EVENT(ENOENT, .system = "no", .name = "such");
	EVENT(ESTALE, .type = 1, .system = "sched", .name = "sched_switch");
	EVENT(EOPNOTSUPP, RINGTAP_LANE_DIRECT, .system = "no", .name = "such");
	EVENT(EOPNOTSUPP, RINGTAP_LANE_DIRECT, .nr_ops = 1,
	      .ops = (uintptr_t)&too_far, .system = "raw_syscalls",
	      .name = "sys_exit");
	EVENT(0, RINGTAP_LANE_DIRECT, .nr_ops = 1, .ops = (uintptr_t)&good,
	      .system = "raw_syscalls", .name = "sys_exit");
	EVENT(EEXIST, RINGTAP_LANE_DIRECT, .system = "raw_syscalls",
	      .name = "sys_exit");
}

#define REFUSED(reason, ...)                                                  \
	EXPECT(0, -(ioctl(device, RINGTAP_IOC_ADD_EVENT,                      \
			  &(struct ringtap_event){                            \
				  RINGTAP_LANE_DIRECT, RINGTAP_EVENT_SAY_WHY, \
				  __VA_ARGS__ }) != RINGTAP_REFUSAL_##reason))

static void check_refusals(void)
{
	EVENT(EINVAL, RINGTAP_LANE_RING, RINGTAP_EVENT_SAY_WHY);
	REFUSED(NO_PROBE, .system = "no", .name = "such");
	REFUSED(LAYOUT, .system = "syscalls", .name = "sys_enter_read");
	REFUSED(NOT_BUILT, .system = "workqueue",
		.name = "workqueue_queue_work");
	EXPECT(EINVAL, ioctl(device, RINGTAP_IOC_USER_BYTES,
			     &(__u32){ RINGTAP_MAX_USER_BYTES + 1 }));
	EXPECT(0, ioctl(device, RINGTAP_IOC_USER_BYTES,
			&(__u32){ RINGTAP_MAX_USER_BYTES }));
}

static void check_probe_flags(void)
{
	static const struct ringtap_op first = { RINGTAP_OP_COPY, 8, 8 };
	int root = open("/", O_RDONLY);

	EVENT(EINVAL, RINGTAP_LANE_RING, RINGTAP_EVENT_FILTER);
	EVENT(EOPNOTSUPP, RINGTAP_LANE_DIRECT, RINGTAP_EVENT_KERNEL_STACK,
	      .nr_ops = 1, .ops = (uintptr_t)&first, .system = "raw_syscalls",
	      .name = "sys_enter");
	REFUSED(LAYOUT, .system = "ftrace", .name = "kernel_stack");
	REFUSED(NO_PROBE, .system = "ftrace", .name = "print");
	ASK(EINVAL, ADD_GRAPH, ringtap_graph_functions, .count = 0);
	ASK(EINVAL, ADD_GRAPH, ringtap_graph_functions,
	    .count = RINGTAP_MAX_GRAPH_FUNCTIONS + 1);
	ASK(EFAULT, ADD_GRAPH, ringtap_graph_functions, .count = 1,
	    .addresses = 8);
	ASK(EINVAL, CGROUP, ringtap_cgroup, .fd = root, .flags = 2);
	/* The direct lane has an event already, which would not be limited. */
	ASK(EBUSY, CGROUP, ringtap_cgroup, .fd = root);
	close(root);
}

/* The direct lane has raw_syscalls:sys_exit, with the id 0. */
static void check_changes(void)
{
	static const struct ringtap_op first = { RINGTAP_OP_COPY, 8, 8 };

	ASK(EINVAL, CHANGE_EVENT, ringtap_change, 0, RINGTAP_EVENT_HIDE_OWN);
	ASK(ENOENT, CHANGE_EVENT, ringtap_change, 1u << 16);
	ASK(ENODATA, CHANGE_EVENT, ringtap_change, 0,
	    RINGTAP_EVENT_KERNEL_STACK);
	ASK(0, CHANGE_EVENT, ringtap_change, 0, RINGTAP_EVENT_FILTER);
	EXPECT(0, ioctl(device, RINGTAP_IOC_REMOVE_EVENT, &(__u32){ 0 }));
	EXPECT(ENOENT, ioctl(device, RINGTAP_IOC_REMOVE_EVENT, &(__u32){ 0 }));
	EVENT(0, RINGTAP_LANE_DIRECT, .nr_ops = 1, .ops = (uintptr_t)&first,
	      .system = "raw_syscalls", .name = "sys_exit");
	EXPECT(EINVAL, ioctl(device, RINGTAP_IOC_FOLLOW_RING, &(__u32){ 2 }));
	EXPECT(0, ioctl(device, RINGTAP_IOC_FOLLOW_RING, &(__u32){ 1 }));
	EXPECT(EINVAL, ioctl(device, RINGTAP_IOC_GROW_RING, &(__u64){ 1 }));
	EXPECT(EINVAL,
	       ioctl(device, RINGTAP_IOC_GROW_RING, &(__u64){ 1ull << 32 }));
}

static void check_functions(void)
{
	static const struct ringtap_op both = { RINGTAP_OP_COPY, 8,
						2 * sizeof(long) };

	EVENT(EINVAL, RINGTAP_LANE_RING, RINGTAP_EVENT_ONLY_ASK);
	EVENT(EOPNOTSUPP, RINGTAP_LANE_DIRECT, .system = "syscalls",
	      .name = "sys_enter_read");
	EVENT(0, RINGTAP_LANE_DIRECT, RINGTAP_EVENT_ONLY_ASK, .nr_ops = 1,
	      .ops = (uintptr_t)&both, .system = "ftrace", .name = "function");
	ASK(EINVAL, ADD_FUNCTIONS, ringtap_functions, .flags = 2,
	    .pattern = "vfs_read");
	ASK(EINVAL, ADD_FUNCTIONS, ringtap_functions, .pattern = "!vfs_read");
	ASK(EINVAL, ADD_FUNCTIONS, ringtap_functions,
	    .pattern = "no_such_function");
	/*
	 * No pattern has matched, so the function filter is empty. The module
	 * must refuse, because an empty filter would trace every function.
	 */
	EVENT(EOPNOTSUPP, RINGTAP_LANE_DIRECT, .nr_ops = 1,
	      .ops = (uintptr_t)&both, .system = "ftrace", .name = "function");
}

static void check_buffers(void)
{
	EXPECT(ENOBUFS, ioctl(device, RINGTAP_IOC_START, 0));
	ASK(ENODEV, OPEN_STREAM, ringtap_stream_id, RINGTAP_LANE_DIRECT, 0);
	ALLOCATE(EINVAL, RINGTAP_NR_LANES, SUBBUF_SIZE, 2);
	ALLOCATE(EINVAL, RINGTAP_LANE_DIRECT, SUBBUF_SIZE + 1, 2);
	ALLOCATE(EINVAL, RINGTAP_LANE_DIRECT, 0, 2);
	ALLOCATE(EINVAL, RINGTAP_LANE_DIRECT, SUBBUF_SIZE, 1);
	ALLOCATE(ENOMEM, RINGTAP_LANE_DIRECT, RINGTAP_MAX_SUBBUF_SIZE,
		 UINT32_MAX);
	ALLOCATE(0, RINGTAP_LANE_DIRECT, SUBBUF_SIZE, 2);
	ALLOCATE(EBUSY, RINGTAP_LANE_DIRECT, SUBBUF_SIZE, 2);
	ASK(EINVAL, OPEN_STREAM, ringtap_stream_id, RINGTAP_LANE_DIRECT,
	    UINT32_MAX);
	ASK(EINVAL, TASKS, ringtap_tasks, .set = 2, .count = 1);
	ASK(EINVAL, TASKS, ringtap_tasks, .count = UINT32_MAX);
	ASK(EFAULT, TASKS, ringtap_tasks, .count = 1, .tasks = 8);
}

static void check_stream(void)
{
	int stream =
		ioctl(device, RINGTAP_IOC_OPEN_STREAM,
		      &(struct ringtap_stream_id){ RINGTAP_LANE_DIRECT, 0 });
	const volatile char *map = mmap(NULL, MAP_SIZE, PROT_READ, MAP_SHARED,
					stream, 0);

	EXPECT(0, -(map == MAP_FAILED));
	EXPECT(EINVAL, mmap(NULL, MAP_SIZE, PROT_READ, MAP_SHARED, stream,
			    SUBBUF_SIZE));
	EXPECT(EINVAL,
	       mmap(NULL, 2 * MAP_SIZE, PROT_READ, MAP_SHARED, stream, 0));
	EXPECT(EACCES, mmap(NULL, MAP_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			    stream, 0));
	EXPECT(EACCES, mprotect((void *)map, MAP_SIZE, PROT_READ | PROT_WRITE));
	EXPECT(EINVAL, ioctl(stream, RINGTAP_IOC_SYNC,
			     &(struct ringtap_sync){ .release = 1 }));
	EXPECT(EINVAL, ioctl(stream, RINGTAP_IOC_SYNC,
			     &(struct ringtap_sync){ .flags = 2 }));

	EXPECT(EALREADY, ioctl(device, RINGTAP_IOC_STOP, 0));
	EXPECT(EINVAL, ioctl(device, RINGTAP_IOC_START, 1));
	EXPECT(0, ioctl(device, RINGTAP_IOC_START, 0));
	EXPECT(EALREADY, ioctl(device, RINGTAP_IOC_START, 0));
	ALLOCATE(EBUSY, RINGTAP_LANE_RING, SUBBUF_SIZE, 2);

	/* The mapping must stay readable after both files are closed. */
	close(stream);
	close(device);
	EXPECT(0, -(map[MAP_SIZE - 1] == 'x'));
}

int main(int argc, char **argv)
{
	device = open(RINGTAP_DEVICE, O_RDWR);
	if (device < 0 || argc != 2) {
		perror(RINGTAP_DEVICE);
		return 2;
	}
	check_setup(argv[1]);
	check_events();
	check_refusals();
	check_probe_flags();
	check_changes();
	check_functions();
	check_buffers();
	check_stream();
	return report_checks();
}

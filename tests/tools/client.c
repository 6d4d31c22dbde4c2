// SPDX-License-Identifier: GPL-2.0-only
/* Uses /dev/ringtap in ways that the recorder never does. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "uapi/ringtap.h"

#define SUBBUF_SIZE 65536
#define NR_SUBBUFS 4
#define MAP_SIZE ((size_t)NR_SUBBUFS * SUBBUF_SIZE)
#define NR_THREADS 4
#define INSTANCE "client"

/*
 * The descriptor numbers stay fixed. dup2() replaces the files behind them,
 * even while other threads use them.
 */
static int device, stream;
static _Thread_local unsigned int seed;

/*
 * Returns @usual. If the thread has a random seed, it returns a random value
 * instead in one call out of 12.
 */
static uint32_t mostly(uint32_t usual)
{
	if (!seed || rand_r(&seed) % 12)
		return usual;
	return (uint32_t)rand_r(&seed) * 2 >> rand_r(&seed) % 32;
}

static uint32_t any_lane(void)
{
	return mostly(seed ? rand_r(&seed) % RINGTAP_NR_LANES :
			     RINGTAP_LANE_DIRECT);
}

static int replace(int old, int fd)
{
	if (fd < 0)
		return -1;
	dup2(fd, old);
	return close(fd);
}

static int reopen(void)
{
	return replace(device, open(RINGTAP_DEVICE, O_RDWR));
}

static int set_up(void)
{
	const struct ringtap_setup setup = {
		.abi = mostly(RINGTAP_ABI_VERSION),
		.flags = mostly(RINGTAP_SETUP_MARKERS |
				RINGTAP_SETUP_PID_FILTER),
		.context = mostly(1u << RINGTAP_CONTEXT_COMM),
		.instance = INSTANCE,
	};

	return ioctl(device, RINGTAP_IOC_SETUP, &setup);
}

static int add(struct ringtap_event *event, const struct ringtap_op *ops,
	       uint32_t nr_ops)
{
	event->flags = mostly(0);
	event->id = mostly(1);
	event->ops = (uintptr_t)ops;
	event->nr_ops = nr_ops;
	return ioctl(device, RINGTAP_IOC_ADD_EVENT, event);
}

/* Adds raw_syscalls:sys_enter, so that every later request hits the probe. */
static int add_direct_event(void)
{
	const struct ringtap_op op = { mostly(RINGTAP_OP_COPY), mostly(16),
				       mostly(8), mostly(0) };

	return add(&(struct ringtap_event){ RINGTAP_LANE_DIRECT,
					    .system = "raw_syscalls",
					    .name = "sys_enter" },
		   &op, 1);
}

/*
 * Adds the marker event, whose ftrace type is 5. The test writes markers while
 * this program runs.
 */
static int add_ring_event(void)
{
	const struct ringtap_op op = { mostly(RINGTAP_OP_TAIL_TEXT), mostly(24),
				       mostly(1), mostly(0) };

	return add(
		&(struct ringtap_event){ RINGTAP_LANE_RING, .type = mostly(5),
					 .system = "ftrace", .name = "print" },
		&op, 1);
}

static int allocate(void)
{
	/*
	 * A wrong number of sub-buffers is always UINT32_MAX, which fails at
	 * once. A large number that fits in memory would only slow the test.
	 */
	const struct ringtap_buffers buffers = {
		any_lane(), mostly(SUBBUF_SIZE),
		mostly(0) ? UINT32_MAX : NR_SUBBUFS, mostly(0)
	};

	return ioctl(device, RINGTAP_IOC_ALLOCATE, &buffers);
}

static int open_stream(void)
{
	const struct ringtap_stream_id id = { any_lane(), mostly(0) };

	return replace(stream, ioctl(device, RINGTAP_IOC_OPEN_STREAM, &id));
}

static int own_thread(void)
{
	return ioctl(device, RINGTAP_IOC_OWN_THREAD, 0);
}

static int start(void)
{
	return ioctl(device, RINGTAP_IOC_START, (unsigned long)mostly(0));
}

static int list_tasks(void)
{
	struct ringtap_task tasks[16];
	struct ringtap_tasks list = { mostly(RINGTAP_TASKS_LIVE),
				      mostly(16) % 17, (uintptr_t)tasks };

	return ioctl(device, RINGTAP_IOC_TASKS, &list);
}

static int sync_stream(void)
{
	struct ringtap_sync sync = { .flags = mostly(RINGTAP_SYNC_FLUSH) };

	if (ioctl(stream, RINGTAP_IOC_SYNC, &sync))
		return -1;
	sync.release = mostly(sync.ready);
	return ioctl(stream, RINGTAP_IOC_SYNC, &sync);
}

static int map_stream(void)
{
	const volatile char *map = mmap(NULL, MAP_SIZE, PROT_READ,
					MAP_SHARED | MAP_POPULATE, stream,
					(off_t)mostly(0) * SUBBUF_SIZE);

	return map == MAP_FAILED ? -1 : munmap((void *)map, MAP_SIZE);
}

static int change_event(void)
{
	const struct ringtap_change change = { mostly(1),
					       mostly(RINGTAP_EVENT_FILTER) };

	return ioctl(device, RINGTAP_IOC_CHANGE_EVENT, &change);
}

static int follow_ring(void)
{
	return ioctl(device, RINGTAP_IOC_FOLLOW_RING, &(__u32){ mostly(1) });
}

static int remove_event(void)
{
	return ioctl(device, RINGTAP_IOC_REMOVE_EVENT, &(__u32){ mostly(1) });
}

static int stop(void)
{
	return ioctl(device, RINGTAP_IOC_STOP, 0);
}

/* The requests, in the order in which a recording makes them. */
static struct step {
	const char *name;
	int (*take)(void);
	atomic_int successes;
	atomic_int failures;
} steps[] = {
	{ "open", reopen },
	{ "setup", set_up },
	{ "direct", add_direct_event },
	{ "ring", add_ring_event },
	{ "allocate", allocate },
	{ "stream", open_stream },
	{ "thread", own_thread },
	{ "start", start },
	{ "tasks", list_tasks },
	{ "sync", sync_stream },
	{ "map", map_stream },
	{ "change", change_event },
	{ "follow", follow_ring },
	{ "remove", remove_event },
	{ "stop", stop },
};

#define NR_STEPS (sizeof(steps) / sizeof(steps[0]))

static bool count(struct step *step, int result)
{
	++*(result ? &step->failures : &step->successes);
	return !result;
}

static int print_counts(void)
{
	size_t i;

	for (i = 0; i < NR_STEPS; i++)
		printf("%s %d %d\n", steps[i].name, steps[i].successes,
		       steps[i].failures);
	return EXIT_SUCCESS;
}

static void take_steps_before(const struct step *end)
{
	const struct step *step;

	for (step = steps; step < end; step++) {
		if (step->take()) {
			perror(step->name);
			exit(EXIT_FAILURE);
		}
	}
}

static atomic_uint next_seed;
static atomic_long steps_left;

static void *jumble_thread(void *unused)
{
	seed = ++next_seed;
	while (steps_left-- > 0) {
		struct step *step = &steps[rand_r(&seed) % NR_STEPS];

		/*
		 * Reopen the device rarely, so that a recording lasts for
		 * dozens of requests.
		 */
		if (step != steps || rand_r(&seed) % 8 == 0)
			count(step, step->take());
	}
	return NULL;
}

/* Several threads send requests in any order, some with wrong values. */
static int jumble(long nr_steps)
{
	pthread_t threads[NR_THREADS];
	size_t i;

	steps_left = nr_steps;
	for (i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, jumble_thread, NULL);
	for (i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return print_counts();
}

/*
 * Runs @step with its @nth allocation or user copy forced to fail. Returns true
 * if the step got that far, so that the failure was injected.
 */
static bool take_starved(struct step *step, int control, int nth,
			 bool *succeeded)
{
	char left[16] = "";
	int result;

	dprintf(control, "%d", nth);
	result = step->take();
	*succeeded = count(step, result);
	/* If the step did not trigger the failure, this read may trigger it. */
	if (pread(control, left, sizeof(left) - 1, 0) < 0)
		return false;
	while (write(control, "0", 1) < 0)
		continue;
	return !strcmp(left, "0\n");
}

/*
 * For each request, makes the first allocation fail, then the second, and so
 * on. The request must succeed when no failure is injected.
 */
static int starve(void)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR), nth;
	struct step *step;

	if (control < 0) {
		perror("fail-nth");
		return EXIT_FAILURE;
	}
	for (step = steps; step < steps + NR_STEPS; step++) {
		bool succeeded = true;

		nth = 0;
		do {
			if (succeeded)
				take_steps_before(step);
		} while (take_starved(step, control, ++nth, &succeeded));
		if (!succeeded) {
			fprintf(stderr, "%s fails for good\n", step->name);
			return EXIT_FAILURE;
		}
	}
	return print_counts();
}

static void dirty_free_memory(void)
{
	const size_t size = 64 * MAP_SIZE;
	void *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	memset(memory, 0xa5, size);
	munmap(memory, size);
}

/*
 * Maps a stream and closes all of the recording's files, so that only the
 * mapping holds the module. Then runs @command, and writes the mapped bytes to
 * stdout.
 */
static int hold(char **command)
{
	const void *map;
	int status = 0;

	take_steps_before(&steps[2]);
	dirty_free_memory();
	if (allocate() || open_stream())
		return EXIT_FAILURE;
	map = mmap(NULL, MAP_SIZE, PROT_READ, MAP_SHARED, stream, 0);
	close(stream);
	close(device);
	if (!fork())
		_exit(execvp(command[0], command));
	wait(&status);
	return status || write(STDOUT_FILENO, map, MAP_SIZE) != MAP_SIZE;
}

int main(int argc, char **argv)
{
	device = open("/dev/null", O_RDONLY);
	stream = dup(device);
	if (argc == 3 && !strcmp(argv[1], "jumble"))
		return jumble(strtol(argv[2], NULL, 10));
	if (argc == 2 && !strcmp(argv[1], "starve"))
		return starve();
	if (argc > 2 && !strcmp(argv[1], "hold"))
		return hold(argv + 2);
	fputs("Usage: client jumble COUNT | starve | hold COMMAND...\n"
	      "The ftrace instance '" INSTANCE "' has to exist.\n",
	      stderr);
	return 2;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * A workload that prints what its tasks did, so that the tests can check an
 * analysis of its trace.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sleep.h"

#define BLOCK_SIZE 4096

static void must(long succeeded, const char *what)
{
	if (!succeeded) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

static long long cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/*
 * Prints the calling thread's name, tid, pid, creator's tid, CPU time in ns and
 * number of sleeps.
 */
static void report(const char *name, pid_t maker)
{
	dprintf(STDOUT_FILENO, "%s %d %d %d %lld %ld\n", name, gettid(),
		getpid(), maker, cpu_ns(), times_slept());
}

static void start_spinner(const char *name, int niceness, long long ns)
{
	pid_t maker = gettid();

	if (fork())
		return;
	prctl(PR_SET_NAME, name);
	setpriority(PRIO_PROCESS, 0, niceness);
	while (cpu_ns() < ns)
		;
	report(name, maker);
	_exit(0);
}

static void run_thread(void *(*function)(void *))
{
	pid_t maker = gettid();
	pthread_t thread;

	must(!pthread_create(&thread, NULL, function, &maker) &&
		     !pthread_join(thread, NULL),
	     "thread");
}

static void *sleeper(void *maker)
{
	int i;

	prctl(PR_SET_NAME, "sleeper");
	for (i = 0; i < 20; i++)
		sleep_once();
	report("sleeper", *(pid_t *)maker);
	return NULL;
}

/* A thread that makes both a process and a thread. */
static void *middle(void *maker)
{
	prctl(PR_SET_NAME, "middle");
	start_spinner("short", 5, 200000000);
	run_thread(sleeper);
	report("middle", *(pid_t *)maker);
	return NULL;
}

/*
 * Makes twelve writes and five reads. O_DIRECT bypasses the page cache, and the
 * blocks are not adjacent, so the requests cannot be merged.
 */
static void use_disk(const char *path)
{
	static char block[BLOCK_SIZE] __attribute__((aligned(BLOCK_SIZE)));
	int fd = open(path, O_RDWR | O_DIRECT), i;

	must(fd >= 0, path);
	for (i = 0; i < 12; i++)
		must(pwrite(fd, block, sizeof(block), 2L * i * BLOCK_SIZE) ==
			     BLOCK_SIZE,
		     "write");
	for (i = 0; i < 5; i++)
		must(pread(fd, block, sizeof(block), 2L * i * BLOCK_SIZE) ==
			     BLOCK_SIZE,
		     "read");
	close(fd);
}

/* The argument, if there is one, is a block device to overwrite. */
int main(int argc, char **argv)
{
	start_spinner("long", 0, 500000000);
	run_thread(middle);
	while (wait(NULL) > 0)
		;
	if (argc > 1)
		use_disk(argv[1]);
	report("known", 0);
	return 0;
}

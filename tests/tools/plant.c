// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plants causes that `ringtap analyze` must find.
 *
 *     plant lock MS      The thread "waiter" blocks on a file lock, which the
 *                        thread "holder" keeps for MS milliseconds.
 *     plant moves COUNT  The thread "mover" spins for 10 ms and then changes
 *                        its CPU, COUNT times.
 *
 * It prints the id of the waiter or the mover, and the times between which
 * that thread did this.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clock.h"

#define SPIN_NS 10000000

/* Asking for the frame's address makes the compiler keep a frame pointer. */
#define KEEP_FRAME() __asm__ volatile("" : : "r"(__builtin_frame_address(0)))

static sem_t is_locked;
static long amount;

static void print_span(long long begin)
{
	printf("plant %d %lld %lld\n", gettid(), begin, now_ns());
}

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %d", cpu);
}

static pthread_t start_thread(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		errx(1, "cannot create a thread");
	return thread;
}

/* flock() has no frame pointer, so a user stack lacks this function. */
static __attribute__((noinline)) int take_lock(void)
{
	int fd = open("/dev/zero", O_RDONLY);

	if (fd < 0 || flock(fd, LOCK_EX))
		err(1, "cannot lock");
	KEEP_FRAME();
	return fd;
}

static __attribute__((noinline)) void enter_section(void)
{
	close(take_lock());
	KEEP_FRAME();
}

static __attribute__((noinline)) void do_work(void)
{
	enter_section();
	KEEP_FRAME();
}

static void *hold(void *unused)
{
	int fd = take_lock();

	prctl(PR_SET_NAME, "holder");
	sem_post(&is_locked);
	sched_yield();
	usleep(amount * 1000);
	close(fd);
	return NULL;
}

/*
 * Both threads share one CPU and one SCHED_FIFO priority. So the holder's time
 * begins only when the waiter has blocked.
 */
static void wait_for_holder(void)
{
	const struct sched_param priority = { 1 };
	pthread_t holder;
	long long begin;

	/* Lock the memory, because a page fault could let the other thread run. */
	if (mlockall(MCL_CURRENT) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "cannot become a real-time task");
	sem_init(&is_locked, 0, 0);
	holder = start_thread(hold);
	prctl(PR_SET_NAME, "waiter");
	sem_wait(&is_locked);
	begin = now_ns();
	do_work();
	print_span(begin);
	pthread_join(holder, NULL);
}

static long times_switched(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A lap counts only if the thread has kept its CPU for all of it. */
static void spin(void)
{
	long long left = SPIN_NS;

	while (left > 0) {
		long switches = times_switched();
		long long begin = now_ns(), lap;

		do
			lap = now_ns() - begin;
		while (lap < SPIN_NS / 20);
		if (times_switched() == switches)
			left -= lap;
	}
}

static void *move_about(void *unused)
{
	long long begin = now_ns();
	long i;

	prctl(PR_SET_NAME, "mover");
	for (i = 1; i <= amount; i++) {
		spin();
		move_to(i % 2 != 0);
	}
	print_span(begin);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: plant lock|moves NUMBER");
	amount = strtol(argv[2], NULL, 10);
	/* A new thread inherits this, so the scheduler never moves it. */
	move_to(0);
	if (!strcmp(argv[1], "lock"))
		wait_for_holder();
	else if (!strcmp(argv[1], "moves"))
		pthread_join(start_thread(move_about), NULL);
	else
		errx(2, "there is no mode '%s'", argv[1]);
	return 0;
}

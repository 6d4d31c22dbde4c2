// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a named thread wait for its CPU.
 *
 *     late NAME woken MS      It is woken, and then waits for MS milliseconds.
 *     late NAME preempted MS  It is woken while it is still on its CPU, and
 *                             then loses the CPU for MS milliseconds.
 *     late NAME busy COUNT    It sleeps COUNT times, and nothing delays it.
 *
 * The thread is the main thread. It shares one CPU and one SCHED_FIFO priority
 * with a second thread, the hog. So neither runs until the other gives way.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "clock.h"
#include "sleep.h"

static sem_t hog_may_start, hog_has_started;
static volatile sig_atomic_t nr_signals;
static long amount;

static void *hog(void *unused)
{
	long long end;

	prctl(PR_SET_NAME, "hog");
	sem_wait(&hog_may_start);
	sem_post(&hog_has_started);
	end = now_ns() + amount * 1000000LL;
	while (now_ns() < end)
		;
	return NULL;
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void start_threads(void *(*run)(void *), int count)
{
	pthread_t thread;

	while (count--)
		if (pthread_create(&thread, NULL, run, NULL))
			errx(1, "cannot create a thread");
}

static void count_signal(int number)
{
	nr_signals++;
}

/*
 * waitpid() marks its thread as sleeping while it looks for children, although
 * it never blocks here. A signal at that moment wakes the thread on its CPU. Only
 * some signals hit that moment, so send many.
 */
static void be_woken_on_cpu(void)
{
	const struct sigaction action = { .sa_handler = count_signal,
					  .sa_flags = SA_NODEFER | SA_RESTART };

	sigaction(SIGALRM, &action, NULL);
	ualarm(1000, 1000);
	while (nr_signals < 300)
		waitpid(-1, NULL, WNOHANG);
	ualarm(0, 0);
}

static void take_one_cpu(void)
{
	const struct sched_param priority = { 1 };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	/* Lock the memory, because a page fault could let the other thread run. */
	if (mlockall(MCL_CURRENT) ||
	    sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "cannot become a real-time task");
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: late NAME woken|preempted|busy NUMBER");
	amount = strtol(argv[3], NULL, 10);
	sem_init(&hog_may_start, 0, 0);
	sem_init(&hog_has_started, 0, 0);
	take_one_cpu();
	start_threads(hog, 1);
	/* More threads make waitpid() look for longer, so more signals hit it. */
	if (!strcmp(argv[2], "preempted"))
		start_threads(idle, 100);
	prctl(PR_SET_NAME, argv[1]);
	sleep_once();

	if (!strcmp(argv[2], "woken")) {
		sem_post(&hog_may_start);
		sem_wait(&hog_has_started);
	} else if (!strcmp(argv[2], "preempted")) {
		be_woken_on_cpu();
		sem_post(&hog_may_start);
		sched_yield();
	} else if (!strcmp(argv[2], "busy")) {
		while (amount--)
			usleep(100);
	} else {
		errx(2, "there is no mode '%s'", argv[2]);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes numbered system calls of two kinds on each CPU, and prints how many of
 * each kind a CPU has made. Usage: soak-emit TOTAL FOLDER
 *
 * It writes the number of calls so far to FOLDER/progress, and pauses when that
 * reaches the number in FOLDER/limit. A program that takes CPU N offline must
 * hold a flock() on FOLDER/N, or else a call could be counted for the wrong
 * CPU.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAIRS_PER_BATCH 5000L
#define PAUSE_US 1000

struct emitter {
	pthread_t thread;
	int cpu;
	long number;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total, progress;
static int progress_fd, limit_fd;

static bool take_batch(bool is_online, bool *is_done)
{
	char text[32] = "";
	bool is_taken;

	pthread_mutex_lock(&lock);
	if (pread(limit_fd, text, sizeof(text) - 1, 0) < 0)
		err(EXIT_FAILURE, "limit");
	*is_done = progress >= total;
	is_taken = is_online && !*is_done && progress < strtol(text, NULL, 10);
	progress += is_taken ? 2 * PAIRS_PER_BATCH : 0;
	if (pwrite(progress_fd, text,
		   snprintf(text, sizeof(text), "%ld\n", progress), 0) < 0)
		err(EXIT_FAILURE, "progress");
	pthread_mutex_unlock(&lock);
	return is_taken;
}

/*
 * Both calls fail harmlessly. They are used because no other program makes
 * them.
 */
static void emit_batch(struct emitter *emitter)
{
	long end = emitter->number + PAIRS_PER_BATCH;

	for (; emitter->number < end; emitter->number++) {
		syscall(SYS_ioprio_get, 0L, emitter->number);
		syscall(SYS_timer_getoverrun, emitter->number);
	}
}

static void *emit(void *context)
{
	struct emitter *emitter = context;
	bool is_done = false;
	cpu_set_t cpus;
	char name[16];
	int fd;

	snprintf(name, sizeof(name), "%d", emitter->cpu);
	fd = open(name, O_RDONLY | O_CREAT, 0600);
	CPU_ZERO(&cpus);
	CPU_SET(emitter->cpu, &cpus);
	while (!is_done) {
		if (flock(fd, LOCK_EX))
			err(EXIT_FAILURE, "%s", name);
		if (take_batch(!sched_setaffinity(0, sizeof(cpus), &cpus),
			       &is_done))
			emit_batch(emitter);
		flock(fd, LOCK_UN);
		/*
		 * Give a process that waits for the file lock time to take it.
		 */
		usleep(PAUSE_US);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static struct emitter emitters[CPU_SETSIZE];
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	int cpu;

	if (argc != 3 || chdir(argv[2]))
		errx(2, "usage: soak-emit TOTAL FOLDER");
	total = strtol(argv[1], NULL, 10);
	progress_fd = open("progress", O_WRONLY | O_CREAT, 0600);
	limit_fd = open("limit", O_RDONLY | O_CREAT, 0600);

	for (cpu = 0; cpu < nr_cpus; cpu++) {
		emitters[cpu].cpu = cpu;
		if (pthread_create(&emitters[cpu].thread, NULL, emit,
				   &emitters[cpu]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (cpu = 0; cpu < nr_cpus; cpu++) {
		pthread_join(emitters[cpu].thread, NULL);
		printf("%ld\n", emitters[cpu].number);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Workloads with known events, for the selftests and the benchmark. */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timex.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "sleep.h"

static void must(long succeeded, const char *what)
{
	if (!succeeded) {
		perror(what);
		exit(EXIT_FAILURE);
	}
}

static void run_getppid(long count)
{
	while (count--)
		syscall(SYS_getppid);
}

/*
 * Two processes pass a byte back and forth over pipes. On one CPU, each pass
 * raises three scheduler events, so a round raises six.
 */
static void run_pingpong(long count)
{
	int there[2], back[2];
	char ball = 0;
	pid_t child;

	must(!pipe(there) && !pipe(back), "pipe");
	child = fork();
	must(child >= 0, "fork");
	while (count--) {
		if (child)
			must(write(there[1], &ball, 1) == 1 &&
				     read(back[0], &ball, 1) == 1,
			     "ping");
		else
			must(read(there[0], &ball, 1) == 1 &&
				     write(back[1], &ball, 1) == 1,
			     "pong");
	}
	if (!child)
		_exit(0);
	wait(NULL);
}

/* Children that take the names "child0", "child1", ... and exit at once. */
static void run_children(long count)
{
	char name[32];
	long i;

	for (i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "child%ld", i);
		if (!fork()) {
			prctl(PR_SET_NAME, name);
			syscall(SYS_getppid);
			_exit(0);
		}
		wait(NULL);
	}
}

static void run_sleeps(long count)
{
	while (count--)
		sleep_once();
}

static void *thread_main(void *unused)
{
	run_getppid(1);
	return NULL;
}

static void run_threads(long count)
{
	pthread_t thread;

	while (count--)
		must(!pthread_create(&thread, NULL, thread_main, NULL) &&
			     !pthread_join(thread, NULL),
		     "thread");
}

#define NR_HOPPERS 3
#define CALLS_PER_MOVE 200

/*
 * Calls faccessat() with a sequence number in both the mode and the path. It
 * continues until it has made @count calls and has changed CPU often enough.
 */
static void call_numbered(long count)
{
	long i, moves = count / CALLS_PER_MOVE;
	int cpu = sched_getcpu();
	char path[32];

	for (i = 0; i < count || moves > 0; i++) {
		int last_cpu = cpu;

		cpu = sched_getcpu();
		moves -= cpu != last_cpu;
		snprintf(path, sizeof(path), "/hop%ld", i);
		syscall(SYS_faccessat, AT_FDCWD, path, i << 3);
		/*
		 * open() allocates memory, so kmem tracepoints fire with
		 * preemption enabled.
		 */
		if (!(i % 8))
			close(open("/", O_PATH));
	}
	printf("hopper %d %ld\n", getpid(), i);
	exit(EXIT_SUCCESS);
}

/*
 * Starts the callers, and then becomes a real-time task that preempts them at
 * arbitrary points and moves them between CPUs 0 and 1.
 */
static void run_hopping(long count)
{
	pid_t hoppers[NR_HOPPERS];
	int nr_alive, turn;
	cpu_set_t cpus;

	for (nr_alive = 0; nr_alive < NR_HOPPERS; nr_alive++) {
		hoppers[nr_alive] = fork();
		must(hoppers[nr_alive] >= 0, "fork");
		if (!hoppers[nr_alive])
			call_numbered(count);
	}
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }),
	     "SCHED_FIFO");
	for (turn = 0; nr_alive; turn++) {
		CPU_ZERO(&cpus);
		CPU_SET(turn / NR_HOPPERS % 2, &cpus);
		sched_setaffinity(hoppers[turn % NR_HOPPERS], sizeof(cpus),
				  &cpus);
		usleep(200);
		nr_alive -= waitpid(-1, NULL, WNOHANG) > 0;
	}
}

/* The tests attach a uprobe to this function. */
__attribute__((noinline)) long load_probed(long number);
long load_probed(long number)
{
	__asm__ volatile("" : "+r"(number));
	return number;
}

static void run_probed(long count)
{
	long i;

	for (i = 0; i < count; i++)
		load_probed(i);
}

static void run_mixed(long count)
{
	static char block[8192];
	long i;

	for (i = 0; i < count; i++) {
		int fd = open("/dev/shm", O_TMPFILE | O_RDWR, 0600);

		must(fd >= 0 && write(fd, block, sizeof(block)) > 0,
		     "/dev/shm");
		close(fd);
		run_getppid(20);
		run_pingpong(10);
		run_threads(1);
		usleep(10000);
	}
}

/* Each round has four calls that fail, with three errors, and one that works. */
static void run_failures(long count)
{
	while (count--)
		must(fchdir(-1) && chdir("/dev/null") && chdir("") &&
			     chdir("") && !chdir("/"),
		     "chdir");
}

#define CHURN_PAGES 64

/*
 * Each round adds pages to the page cache, and removes them again. The file is
 * "churn" in the current folder, which must not be on a tmpfs.
 */
static void run_churn(long count)
{
	static char block[4096];
	int fd = open("churn", O_CREAT | O_RDWR, 0600), page;

	must(fd >= 0 && !unlink("churn"), "churn");
	while (count--) {
		for (page = 0; page < CHURN_PAGES; page++)
			must(pwrite(fd, block, sizeof(block),
				    page * (off_t)sizeof(block)) > 0,
			     "pwrite");
		must(!ftruncate(fd, 0), "ftruncate");
	}
}

/* Passes a byte back and forth over a TCP connection to the process itself. */
static void run_tcp(long count)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)
	};
	struct sockaddr *name = (struct sockaddr *)&address;
	int listener = socket(AF_INET, SOCK_STREAM, 0), server;
	int client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	char ball = 0;

	must(listener >= 0 && client >= 0 && !bind(listener, name, size) &&
		     !listen(listener, 1) &&
		     !getsockname(listener, name, &size) &&
		     !connect(client, name, size),
	     "connect");
	server = accept(listener, NULL, NULL);
	must(server >= 0, "accept");
	while (count--)
		must(write(client, &ball, 1) == 1 &&
			     read(server, &ball, 1) == 1 &&
			     write(server, &ball, 1) == 1 &&
			     read(client, &ball, 1) == 1,
		     "tcp");
}

/* Sets the rate of the system's clock, as NTP does. The usual value is 10000. */
static void run_tick(long microseconds)
{
	must(adjtimex(&(struct timex){ .modes = ADJ_TICK,
				       .tick = microseconds }) >= 0,
	     "adjtimex");
}

static const struct job {
	const char *name;
	void (*run)(long count);
} jobs[] = {
	{ "getppid", run_getppid },
	{ "pingpong", run_pingpong },
	{ "children", run_children },
	{ "sleeps", run_sleeps },
	{ "threads", run_threads },
	{ "probed", run_probed },
	{ "mixed", run_mixed },
	{ "hopping", run_hopping },
	{ "failures", run_failures },
	{ "churn", run_churn },
	{ "tcp", run_tcp },
	{ "tick", run_tick },
	{},
};

/* Runs a job, and prints the pid and the job's start and end times. */
int main(int argc, char **argv)
{
	const struct job *job = jobs;
	long long begin;

	while (argc >= 3 && job->name && strcmp(job->name, argv[1]) != 0)
		job++;
	if (argc < 3 || !job->name) {
		fputs("Usage: load JOB COUNT [TASK-NAME]\n", stderr);
		return 2;
	}
	if (argc > 3)
		prctl(PR_SET_NAME, argv[3]);

	begin = now_ns();
	job->run(strtol(argv[2], NULL, 10));
	printf("load %d %lld %lld\n", getpid(), begin, now_ns());
	return 0;
}

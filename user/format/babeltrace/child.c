// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "format/babeltrace/child.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define MEMORY_LIMIT (1024 * MIB)
#define DATA_LABEL "\nVmData:"
#define PROGRESS_MS 100

/* The memory that the child shares with its parent. */
static struct shared {
	/* What child_run() returns. */
	int result;
	/* In KiB, so that a 32-bit machine can store it in one step. */
	unsigned long progress;
	char reason[CHILD_REASON_SIZE];
	char state[];
} * shared;

static __printf(2, 0) int give_up(int result, const char *format, va_list args)
{
	vsnprintf(shared->reason, sizeof(shared->reason), format, args);
	shared->result = result;
	return -1;
}

/* Says that the input cannot be read, and why. Returns -1. */
int child_refuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	give_up(CHILD_REFUSED, format, args);
	va_end(args);
	return -1;
}

/* Has the parent print an error that is not about damage. Returns -1. */
int child_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	give_up(-1, format, args);
	va_end(args);
	return -1;
}

/* Ends the child after @ns more of CPU time. 0 removes the limit. */
void child_limit_time(u64 ns)
{
	const struct itimerval timer = {
		.it_value = { (time_t)(ns / NS_PER_S),
			      (suseconds_t)(ns % NS_PER_S / NS_PER_US) }
	};

	setitimer(ITIMER_PROF, &timer, NULL);
}

void child_advance(u64 bytes)
{
	static u64 done;

	done += bytes;
	__atomic_store_n(&shared->progress, done / KIB, __ATOMIC_RELAXED);
}

/* The limit is on top of the data so far, which is terabytes with a sanitizer. */
static void limit_memory(void)
{
	struct buf status __autobuf = {};
	struct rlimit limit;
	const char *line;

	read_file_at(AT_FDCWD, "/proc/self/status", &status);
	line = strstr(buf_text(&status), DATA_LABEL);
	if (!line || getrlimit(RLIMIT_DATA, &limit))
		return;
	limit.rlim_cur =
		min_u64(limit.rlim_cur,
			strtoull(line + strlen(DATA_LABEL), NULL, 10) * KIB +
				MEMORY_LIMIT);
	setrlimit(RLIMIT_DATA, &limit);
}

static __attribute__((noreturn)) void be_child(const struct child *child)
{
	int null = open("/dev/null", O_WRONLY);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	signal(SIGXFSZ, SIG_IGN);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	limit_memory();

	child_refuse(
		"libbabeltrace2 crashes, hangs, or needs more than %llu MiB",
		MEMORY_LIMIT / MIB);
	if (!child->work(child->state))
		shared->result = 0;
	memcpy(shared->state, child->state, child->state_size);
	_exit(0);
}

/* The child has the other end of the pipe @fd, which closes when it exits. */
static void wait_for_child(const struct child *child, pid_t pid, int fd)
{
	struct pollfd end = { fd, POLLIN };

	while (poll(&end, 1, PROGRESS_MS) <= 0) {
		if (interrupt_is_pending())
			kill(pid, SIGKILL);
		if (child->total)
			progress("decoding",
				 KIB * __atomic_load_n(&shared->progress,
						       __ATOMIC_RELAXED),
				 child->total);
	}
	waitpid(pid, NULL, 0);
}

static int fork_and_wait(const struct child *child)
{
	int ends[2], error;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_with(errno, "cannot create a pipe");
	pid = fork();
	if (!pid)
		be_child(child);
	error = errno;
	close(ends[1]);
	if (pid > 0)
		wait_for_child(child, pid, ends[0]);
	close(ends[0]);
	if (pid < 0)
		return fail_with(error, "cannot start a process");
	if (interrupt_is_pending())
		return fail("interrupted");
	return shared->result < 0 ? fail("%s", shared->reason) : shared->result;
}

/* Returns 0, CHILD_REFUSED without a message, or -1 after a message. */
int child_run(struct child *child)
{
	size_t size = sizeof(*shared) + child->state_size;
	int ret;

	shared = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		return fail_with(errno, "cannot allocate memory");
	shared->result = CHILD_REFUSED;
	memcpy(shared->state, child->state, child->state_size);
	ret = fork_and_wait(child);
	memcpy(child->reason, shared->reason, sizeof(child->reason));
	memcpy(child->state, shared->state, child->state_size);
	munmap(shared, size);
	return ret;
}

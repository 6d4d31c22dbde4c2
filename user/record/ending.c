// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <time.h>

#include "record/ending.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* A pidfd would spare this, but a thread that leads no group cannot have one. */
#define PID_CHECK_MS 200

static bool is_running(int pid)
{
	char *path __autofree = xasprintf("/proc/%d/stat", pid);
	struct buf stat __autobuf = {};
	const char *state = read_file_at(AT_FDCWD, path, &stat) ?
				    NULL :
				    strrchr(stat.data, ')');

	return state && !starts_with(state, ") Z") &&
	       !starts_with(state, ") X");
}

/* From here on, no signal ends the program before it has tidied up. */
int ending_init(struct ending *ending, const struct record_options *options,
		struct workload *workload)
{
	struct sigaction hangup;
	sigset_t signals;
	const int *pid;

	*ending = (struct ending){ .options = options,
				   .workload = workload,
				   .signal_fd = -1 };
	vec_for_each(pid, &options->ftrace.pids)
		if (!is_running(*pid))
			return fail("-P %d: there is no such task", *pid);

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGCHLD);
	/* nohup is obeyed. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	ending->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	return ending->signal_fd < 0 ?
		       fail_with(errno, "cannot wait for signals") :
		       0;
}

void ending_start_clock(struct ending *ending)
{
	if (ending->options->duration && !ending->options->is_flight)
		ending->deadline = clock_ns(CLOCK_MONOTONIC) +
				   ending->options->duration;
}

/* Returns whether one has asked for the end. */
bool ending_take_signals(struct ending *ending)
{
	struct signalfd_siginfo info;

	while (read(ending->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		ending->signalled = true;
		ending->by_terminal |= info.ssi_code == SI_KERNEL;
	}
	return ending->signalled;
}

bool ending_has_come(struct ending *ending)
{
	const struct record_options *options = ending->options;
	const int *pid;

	if (ending_take_signals(ending) ||
	    (ending->deadline && clock_ns(CLOCK_MONOTONIC) >= ending->deadline))
		return true;
	/* A flight recorder outlasts its tasks, as its events are yet to be fetched. */
	if (options->command)
		return workload_has_ended(ending->workload) &&
		       !options->is_flight;
	if (options->is_flight)
		return false;

	vec_for_each(pid, &options->ftrace.pids)
		if (is_running(*pid))
			return false;
	return options->ftrace.pids.count;
}

/* How long to wait for the signal file before asking again; -1 for ever. */
int ending_timeout_ms(const struct ending *ending)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), timeout = INT_MAX;

	if (ending->options->is_flight)
		return -1;
	if (!ending->options->command && ending->options->ftrace.pids.count)
		timeout = PID_CHECK_MS;
	else if (!ending->deadline)
		return -1;
	if (ending->deadline)
		timeout = min_u64(timeout, (max_u64(ending->deadline, now) -
					    now + NS_PER_MS - 1) /
						   NS_PER_MS);
	return (int)timeout;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <time.h>

#include "record/ending.h"
#include "transport/pipe_store.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/*
 * The tasks of -P are polled at this interval. They may be threads, and older
 * kernels give a pidfd only to a thread group leader.
 */
#define PID_CHECK_MS 200
/*
 * timeout(1) and a closing terminal both send their signal twice. Signals
 * within this time count as one.
 */
#define SAME_SIGNAL_NS NS_PER_S
#define STALL_NS (5 * NS_PER_S)
#define STALL_CHECK_MS 500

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

/* The caller must call ending_close() later. */
void ending_init(struct ending *ending, const struct record_options *options,
		 struct workload *workload)
{
	*ending = (struct ending){ .options = options,
				   .pids = &options->ftrace.pids,
				   .workload = workload,
				   .signal_fd = -1,
				   .request_fd = -1,
				   .wake_fd = -1,
				   .reached_fd = -1,
				   .lock = PTHREAD_MUTEX_INITIALIZER };
}

/*
 * Blocks the terminating signals and opens a signalfd for them, so that a
 * single signal cannot kill the program before it has cleaned up.
 */
int ending_open(struct ending *ending)
{
	struct sigaction hangup;
	sigset_t signals;
	const int *pid;

	vec_for_each(pid, &ending->options->ftrace.pids)
		if (!is_running(*pid))
			return fail("-P %d: there is no such task", *pid);

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGCHLD);
	/* Under nohup, SIGHUP must stay ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	ending->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	ending->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	ending->reached_fd = eventfd(0, EFD_CLOEXEC);
	if (ending->signal_fd < 0 || ending->wake_fd < 0 ||
	    ending->reached_fd < 0)
		return fail_with(errno, "cannot wait for signals");
	/* Only one reader gets a signal, and that must be the leader. */
	if (ending->options->is_follower)
		close_fd(&ending->signal_fd);
	return 0;
}

/*
 * Standard error may be the same stalled pipe as the output. Check before
 * logging, because this thread must never block.
 */
static bool stderr_has_room(void)
{
	return poll(&(struct pollfd){ STDERR_FILENO, POLLOUT }, 1, 0) > 0;
}

/* Exits without cleaning up. The guard process restores tracefs. */
static __attribute__((noreturn)) void exit_now(const struct ending *ending,
					       const char *cause)
{
	const struct workload *workload = ending->workload;

	if (workload->pid && !ending->by_terminal)
		kill(workload->pid, SIGTERM);
	if (stderr_has_room())
		log_error(
			0,
			"ended at once, as %s; the trace is incomplete; if it is on disk, run `ringtap repair` on it",
			cause);
	_exit(EXIT_FAILURE);
}

/*
 * A second signal exits at once. A signal from `ringtap reset`, which uses
 * sigqueue(), never counts as the second: reset must not truncate an output
 * that is slow but still making progress.
 */
static void take_signal(struct ending *ending,
			const struct signalfd_siginfo *info)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);
	bool is_reset = info->ssi_code == SI_QUEUE;

	ending->by_terminal |= info->ssi_code == SI_KERNEL;
	if (ending->signalled && now > ending->signalled + SAME_SIGNAL_NS &&
	    !is_reset)
		exit_now(ending, "a second signal arrived");
	ending->exit_on_stall |= is_reset || ending->signalled;
	ending->signalled = ending->signalled ?: now;
}

static void take_signals(struct ending *ending)
{
	struct signalfd_siginfo info;

	while (read(ending->signal_fd, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD)
			take_signal(ending, &info);
}

static void halt(struct ending *ending)
{
	if (!ending->is_halted)
		ending->halt.call(ending->halt.context);
	ending->is_halted = true;
}

static void take_requests(struct ending *ending)
{
	char request;

	while (read(ending->request_fd, &request, 1) == 1) {
		ending->exit_on_stall |= request == EARLY_RESET;
		/*
		 * The main thread stops a flight recorder itself, since the
		 * recorder can be restarted and halt() is final.
		 */
		if (request == EARLY_RESET || !ending->options->is_flight)
			halt(ending);
	}
}

static bool is_due(struct ending *ending)
{
	const struct record_options *options = ending->options;
	const int *pid;

	if (ending->signalled ||
	    (ending->deadline && clock_ns(CLOCK_MONOTONIC) >= ending->deadline))
		return true;
	/*
	 * A flight recorder keeps running after its tasks have exited, because
	 * the user has yet to fetch its events.
	 */
	if (options->command)
		return workload_has_ended(ending->workload) &&
		       !options->is_flight;
	if (options->is_flight)
		return false;
	vec_for_each(pid, ending->pids)
		if (is_running(*pid))
			return false;
	return ending->pids->count;
}

static void check_output(struct ending *ending)
{
	if (pipe_waited_ns() < STALL_NS)
		return;
	if (ending->exit_on_stall)
		exit_now(ending, "the reader of the output has stalled");
	if (!ending->warned_of_stall && stderr_has_room())
		warning("tracing has stopped, but the reader of the output is not reading; to exit and lose the remaining events, send two signals or run `ringtap reset`");
	ending->warned_of_stall = true;
}

/* Returns the poll() timeout until the next check: milliseconds, or -1. */
static int check_conditions(struct ending *ending)
{
	const struct record_options *options = ending->options;
	u64 now, timeout = INT_MAX;

	take_signals(ending);
	take_requests(ending);
	if (ending->is_armed && !ending->is_reached && is_due(ending)) {
		halt(ending);
		ending->is_reached = true;
		eventfd_write(ending->reached_fd, 1);
	}
	if (ending->is_halted || ending->signalled) {
		check_output(ending);
		return STALL_CHECK_MS;
	}

	if (!ending->is_armed || options->is_flight)
		return -1;
	if (!options->command && ending->pids->count)
		timeout = PID_CHECK_MS;
	else if (!ending->deadline)
		return -1;
	now = clock_ns(CLOCK_MONOTONIC);
	if (ending->deadline)
		timeout = min_u64(timeout, (max_u64(ending->deadline, now) -
					    now + NS_PER_MS - 1) /
						   NS_PER_MS);
	return (int)timeout;
}

static void run(void *context)
{
	struct ending *ending = context;
	struct pollfd fds[] = { { ending->signal_fd, POLLIN },
				{ ending->request_fd, POLLIN },
				{ ending->wake_fd, POLLIN } };
	eventfd_t unused;

	pthread_mutex_lock(&ending->lock);
	while (!ending->is_closing) {
		int timeout_ms = check_conditions(ending);

		pthread_mutex_unlock(&ending->lock);
		poll(fds, ARRAY_SIZE(fds), timeout_ms);
		eventfd_read(ending->wake_fd, &unused);
		pthread_mutex_lock(&ending->lock);
	}
	pthread_mutex_unlock(&ending->lock);
}

/* Starts the thread, which calls @prepare first. A follower needs none. */
int ending_start_thread(struct ending *ending, struct thread_step prepare,
			struct thread_step halt_tracing)
{
	int err;

	ending->halt = halt_tracing;
	if (ending->options->is_follower)
		return 0;
	err = thread_start(&ending->thread, prepare,
			   (struct thread_step){ run, ending });
	ending->has_thread = !err;
	return err ? fail_with(err, "cannot start a thread") : 0;
}

static void unlock_and_wake(struct ending *ending)
{
	pthread_mutex_unlock(&ending->lock);
	eventfd_write(ending->wake_fd, 1);
}

/* Call this once tracing has started. It starts the --duration timer. */
void ending_arm(struct ending *ending)
{
	pthread_mutex_lock(&ending->lock);
	ending->is_armed = true;
	if (ending->options->duration && !ending->options->is_flight)
		ending->deadline = clock_ns(CLOCK_MONOTONIC) +
				   ending->options->duration;
	unlock_and_wake(ending);
}

/* Tells the user how to end a recording that would not end by itself. */
void ending_announce(const struct ending *ending)
{
	if (!ending->options->command && !ending->options->duration &&
	    !ending->pids->count)
		note("recording; press Ctrl-C to stop");
}

/* Stops tracing now, unless that has been done. */
void ending_halt(struct ending *ending)
{
	pthread_mutex_lock(&ending->lock);
	halt(ending);
	pthread_mutex_unlock(&ending->lock);
}

/* Reads pending signals. Returns true if any signal has asked to end. */
bool ending_take_signals(struct ending *ending)
{
	bool is_signalled;

	pthread_mutex_lock(&ending->lock);
	take_signals(ending);
	is_signalled = ending->signalled;
	unlock_and_wake(ending);
	return is_signalled;
}

bool ending_is_reached(struct ending *ending)
{
	bool is_reached;

	pthread_mutex_lock(&ending->lock);
	is_reached = ending->is_reached;
	pthread_mutex_unlock(&ending->lock);
	return is_reached;
}

/*
 * After this call, the thread neither stops tracing nor reaps the command: the
 * caller must do both. Returns true if a signal came from the terminal, in
 * which case the command has received it too.
 */
bool ending_take_over(struct ending *ending)
{
	bool by_terminal;

	pthread_mutex_lock(&ending->lock);
	ending->is_halted = true;
	ending->is_reached = true;
	by_terminal = ending->by_terminal;
	unlock_and_wake(ending);
	return by_terminal;
}

void ending_close(struct ending *ending)
{
	pthread_mutex_lock(&ending->lock);
	ending->is_closing = true;
	unlock_and_wake(ending);
	if (ending->has_thread)
		pthread_join(ending->thread, NULL);
	close_fd(&ending->signal_fd);
	close_fd(&ending->request_fd);
	close_fd(&ending->wake_fd);
	close_fd(&ending->reached_fd);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "schema/tep_guard.h"
#include "util/io.h"
#include "util/log.h"

/*
 * The CPU time that one guarded call may take. The limit is generous because
 * the first call may sort all symbols, on a slow machine.
 */
#define TIME_LIMIT_SECONDS 20

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGFPE };
static struct sigaction old_actions[ARRAY_SIZE(fault_signals)];
static const struct buf no_output;
static const struct buf *pending_output;
static const size_t *pending_written;
static const char *leftover_file, *leftover_directory;
static __thread const struct event_class *volatile guarded_class;
static __thread volatile sig_atomic_t seconds_spent;

static void write_stderr(const char *text)
{
	char visible;

	for (; *text; text++) {
		visible = *text;
		if (visible != '\n' && (visible < ' ' || visible > '~'))
			visible = '?';
		write_all(STDERR_FILENO, &visible, 1);
	}
}

static void report_failure(void)
{
	if (leftover_file) {
		unlink(leftover_file);
		rmdir(leftover_directory);
	}
	write_all(STDOUT_FILENO, buf_text(pending_output) + *pending_written,
		  pending_output->size - *pending_written);
	write_stderr(
		"ringtap: libtraceevent cannot cope with the format, or an event, of ");
	write_stderr(guarded_class->system);
	write_stderr(":");
	write_stderr(guarded_class->name);
	write_stderr(
		"; it may be damaged. `ringtap convert` can make CTF of it, without --symbols, for babeltrace2 to print\n");
}

/*
 * Exits if a guarded call takes too long. Jumping out of the call is not safe,
 * because the signal may have interrupted malloc().
 */
static void handle_tick(int number)
{
	if (guarded_class && ++seconds_spent > TIME_LIMIT_SECONDS) {
		report_failure();
		_exit(EXIT_FAILURE);
	}
}

/*
 * Starts a timer that fires after each second of this thread's CPU time. A
 * damaged width argument, as for "%*s", can keep libtraceevent busy for hours.
 */
static void start_cpu_timer(void)
{
	const struct sigaction action = { .sa_handler = handle_tick,
					  .sa_flags = SA_RESTART };
	const struct itimerspec each_second = { { 1 }, { 1 } };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGVTALRM };
	timer_t timer;

	event.sigev_notify_thread_id = gettid();
	if (!sigaction(SIGVTALRM, &action, NULL) &&
	    !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
		timer_settime(timer, 0, &each_second, NULL);
}

static void handle_fault(int number)
{
	size_t i;

	/*
	 * If the fault is outside a guarded call, restore the previous handlers
	 * and raise the signal again.
	 */
	for (i = 0; !guarded_class && i < ARRAY_SIZE(fault_signals); i++)
		sigaction(fault_signals[i], &old_actions[i], NULL);
	if (!guarded_class) {
		raise(number);
		return;
	}

	report_failure();
	_exit(EXIT_FAILURE);
}

/*
 * Installs the fault handlers and the time limit. @output is the caller's
 * buffer for standard output, and *@written is the number of its bytes already
 * written. After a fault, the handler writes the rest. Both may be NULL.
 */
void tep_guard_install(const struct buf *output, const size_t *written)
{
	/*
	 * The handler needs its own stack: a deeply nested format can overflow
	 * the normal one.
	 */
	static char stack[64 * KIB];
	const struct sigaction action = { .sa_handler = handle_fault,
					  .sa_flags = SA_ONSTACK };
	size_t i;

	if (!pending_output) {
		sigaltstack(&(stack_t){ .ss_sp = stack,
					.ss_size = sizeof(stack) },
			    NULL);
		for (i = 0; i < ARRAY_SIZE(fault_signals); i++)
			sigaction(fault_signals[i], &action, &old_actions[i]);
		start_cpu_timer();
	}
	pending_output = output ?: &no_output;
	pending_written = written ?: &no_output.size;
}

/*
 * After a fault, the guard removes @file, and @directory if that is empty. NULL
 * cancels this.
 */
void tep_guard_set_leftovers(const char *file, const char *directory)
{
	leftover_file = file;
	leftover_directory = directory;
}

void tep_guard_enter(const struct event_class *class)
{
	seconds_spent = 0;
	guarded_class = class;
}

void tep_guard_leave(void)
{
	guarded_class = NULL;
}

static _Noreturn void run_child(pid_t parent, int (*work)(void *context),
				void *context, int *result)
{
	/*
	 * The child inherits the recorder's locks and its open device, so the
	 * child must not outlive the recorder, which may have died already.
	 */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	tep_guard_install(NULL, NULL);
	*result = work(context);
	_exit(EXIT_SUCCESS);
}

/**
 * tep_guard_run() - run code that calls libtraceevent in a child process
 * @work: returns 0 or a negative errno; only its changes to files are kept
 * @context: the argument of @work
 *
 * A fault then ends only the child, and the caller can clean up.
 *
 * Return: the result of @work, a negative errno if the child could not be
 * started, or -ECANCELED if it died. With -ECANCELED, a message has been
 * printed.
 */
int tep_guard_run(int (*work)(void *context), void *context)
{
	int *result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0, err;
	pid_t parent = getpid(), child;

	if (result == MAP_FAILED)
		return -errno;
	*result = -ECANCELED;
	child = fork();
	if (!child)
		run_child(parent, work, context, result);
	if (child < 0)
		*result = -errno;
	else
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	if (WIFSIGNALED(status))
		log_error(0,
			  "the process that runs libtraceevent was killed: %s",
			  strsignal(WTERMSIG(status)));
	err = WIFSIGNALED(status) ? -ECANCELED : *result;
	munmap(result, sizeof(*result));
	return err;
}

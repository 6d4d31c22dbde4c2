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

/* Of CPU time. A first call may sort all symbols, on a slow machine. */
#define PATIENCE_SECONDS 20

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE };
static struct sigaction earlier[ARRAY_SIZE(signals)];
static const struct buf *pending;
static const size_t *pending_written;
static __thread const struct event_class *volatile suspect;
static __thread volatile sig_atomic_t seconds_spent;

static void say(const char *text)
{
	char visible;

	for (; *text; text++) {
		visible = *text;
		if (visible != '\n' && (visible < ' ' || visible > '~'))
			visible = '?';
		write_all(STDERR_FILENO, &visible, 1);
	}
}

static void blame_suspect(void)
{
	write_all(STDOUT_FILENO, buf_text(pending) + *pending_written,
		  pending->size - *pending_written);
	say("ringtap: libtraceevent cannot cope with the format, or an event, of ");
	say(suspect->system);
	say(":");
	say(suspect->name);
	say("; it may be damaged. `ringtap convert` without --symbols makes CTF of it, which babeltrace2 prints\n");
}

/* There is no way back from here, as it may be in the middle of malloc(). */
static void take_tick(int number)
{
	if (suspect && ++seconds_spent > PATIENCE_SECONDS) {
		blame_suspect();
		_exit(EXIT_FAILURE);
	}
}

/* A field that gives a width, as for "%*s", can keep it busy for hours. */
static void watch_time(void)
{
	const struct sigaction action = { .sa_handler = take_tick,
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

static void take_signal(int number)
{
	size_t i;

	/* Any other fault happens again, and gets what it would have got. */
	for (i = 0; !suspect && i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &earlier[i], NULL);
	if (!suspect) {
		raise(number);
		return;
	}

	blame_suspect();
	_exit(EXIT_FAILURE);
}

/* @output is for standard output, and has gone there up to @written. */
void tep_guard_install(const struct buf *output, const size_t *written)
{
	/* A format can also nest until the stack is used up. */
	static char stack[64 * KIB];
	const struct sigaction action = { .sa_handler = take_signal,
					  .sa_flags = SA_ONSTACK };
	size_t i;

	if (!pending) {
		sigaltstack(&(stack_t){ .ss_sp = stack,
					.ss_size = sizeof(stack) },
			    NULL);
		for (i = 0; i < ARRAY_SIZE(signals); i++)
			sigaction(signals[i], &action, &earlier[i]);
		watch_time();
	}
	pending = output;
	pending_written = written;
}

void tep_guard_enter(const struct event_class *class)
{
	seconds_spent = 0;
	suspect = class;
}

void tep_guard_leave(void)
{
	suspect = NULL;
}

static _Noreturn void run_child(int (*work)(void *context), void *context,
				int *result)
{
	static const struct buf no_output;

	/* The child has the recorder's locks and device open, so it must not outlive it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	tep_guard_install(&no_output, &no_output.size);
	*result = work(context);
	_exit(EXIT_SUCCESS);
}

/**
 * tep_guard_run() - do guarded work in a child process
 * @work: returns 0 or a negative errno; only its changes to files are kept
 * @context: the argument of @work
 *
 * A fault then ends only the child, and the caller can clean up.
 *
 * Return: the result of @work, another negative errno, or -ECANCELED if the child
 * died. In the last case, a message has been printed.
 */
int tep_guard_run(int (*work)(void *context), void *context)
{
	int *result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0, err;
	pid_t child;

	if (result == MAP_FAILED)
		return -errno;
	*result = -ECANCELED;
	child = fork();
	if (!child)
		run_child(work, context, result);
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

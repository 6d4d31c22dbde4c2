// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <signal.h>

#include "sink/tep_guard.h"
#include "util/io.h"

static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE };
static struct sigaction earlier[ARRAY_SIZE(signals)];
static const struct buf *pending;
static const size_t *pending_written;
static __thread const struct event_class *volatile suspect;
static __thread sigjmp_buf *volatile way_back;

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

static void take_signal(int number)
{
	sigset_t taken;
	size_t i;

	/* Any other fault happens again, and gets what it would have got. */
	for (i = 0; !suspect && i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &earlier[i], NULL);
	if (!suspect) {
		raise(number);
		return;
	}

	write_all(STDOUT_FILENO, buf_text(pending) + *pending_written,
		  pending->size - *pending_written);
	say("ringtap: libtraceevent cannot cope with the format, or an event, of ");
	say(suspect->system);
	say(":");
	say(suspect->name);
	say("; it may be damaged. `ringtap convert` without --symbols makes CTF of it, which babeltrace2 prints\n");
	if (!way_back)
		_exit(EXIT_FAILURE);

	/* To save the mask instead would take a system call for each event. */
	sigemptyset(&taken);
	sigaddset(&taken, number);
	pthread_sigmask(SIG_UNBLOCK, &taken, NULL);
	siglongjmp(*way_back, 1);
}

/* @output is for standard output, and has gone there up to @written. */
void tep_guard_install(const struct buf *output, const size_t *written)
{
	/* A format can also nest until the stack is used up. */
	static char stack[64 * KIB];
	const struct sigaction action = { .sa_handler = take_signal,
					  .sa_flags = SA_ONSTACK };
	size_t i;

	if (!pending)
		sigaltstack(&(stack_t){ .ss_sp = stack,
					.ss_size = sizeof(stack) },
			    NULL);
	for (i = 0; !pending && i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, &earlier[i]);
	pending = output;
	pending_written = written;
}

void tep_guard_enter(const struct event_class *class)
{
	suspect = class;
}

void tep_guard_leave(void)
{
	suspect = NULL;
	way_back = NULL;
}

/*
 * For a caller that has files to tidy up. After a fault and its message, this
 * returns -1, and libtraceevent's handle is good only for freeing.
 */
int tep_guard_call(const struct event_class *class, void (*call)(void *context),
		   void *context)
{
	sigjmp_buf here;

	if (sigsetjmp(here, 0)) {
		tep_guard_leave();
		return -1;
	}
	way_back = &here;
	tep_guard_enter(class);
	call(context);
	tep_guard_leave();
	return 0;
}

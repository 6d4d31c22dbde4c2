// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/interrupt.h"
#include "util/mem.h"

static volatile sig_atomic_t pending_signal;
static volatile sig_atomic_t is_reading_stream;
static bool is_catching;

/*
 * Replaces standard input with /dev/null. SA_RESTART restarts the interrupted
 * read(), which then returns end of file.
 */
static void end_standard_input(void)
{
	int saved_errno = errno, fd = open("/dev/null", O_RDONLY);

	if (fd >= 0) {
		dup2(fd, STDIN_FILENO);
		close(fd);
	}
	errno = saved_errno;
}

static void handle_signal(int number)
{
	if (is_reading_stream && (pending_signal || number != SIGINT)) {
		end_standard_input();
	} else if (pending_signal == number) {
		/*
		 * This is the second such signal, so the program is stuck or
		 * does not check interrupt_is_pending(). Terminate it.
		 */
		signal(number, SIG_DFL);
		raise(number);
	}
	pending_signal = number;
}

static void install_handler(void (*handler)(int), int flags)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = handler,
					  .sa_flags = SA_RESTART | flags };
	struct sigaction old_action;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &old_action) &&
		    old_action.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	/* A write past RLIMIT_FSIZE then fails with EFBIG, and is logged. */
	signal(SIGXFSZ, SIG_IGN);
}

/* Returns false if the signals were being caught already. */
bool interrupt_catch(void)
{
	bool is_new = !is_catching;

	is_catching = true;
	install_handler(handle_signal, 0);
	return is_new;
}

/* Undoes interrupt_catch(), and delivers the signal that was caught, if any. */
void interrupt_release(void)
{
	is_catching = false;
	install_handler(SIG_DFL, 0);
	interrupt_deliver();
}

static void do_nothing(int number)
{
}

/*
 * Ignores the first SIGINT, SIGTERM or SIGHUP, for work that should not be left
 * half done. If the same signal arrives again, it terminates the program.
 */
void interrupt_ignore_once(void)
{
	install_handler(do_nothing, SA_RESETHAND);
}

bool interrupt_is_pending(void)
{
	return pending_signal;
}

/*
 * Until interrupt_end_stream(), a signal only causes end of file on standard
 * input, so the data received so far is kept. The first SIGINT does not even do
 * that: Ctrl-C also reaches the sending process, which then ends the stream.
 */
void interrupt_begin_stream(void)
{
	is_reading_stream = true;
}

void interrupt_end_stream(void)
{
	is_reading_stream = false;
	pending_signal = 0;
}

/* If a signal was caught, terminates the program with that signal. */
void interrupt_deliver(void)
{
	if (!pending_signal)
		return;
	signal(pending_signal, SIG_DFL);
	raise(pending_signal);
}

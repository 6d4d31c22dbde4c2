// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/interrupt.h"
#include "util/mem.h"

static volatile sig_atomic_t pending;
static volatile sig_atomic_t is_reading_stream;

/* The read that was interrupted starts again, and finds the end. */
static void end_standard_input(void)
{
	int saved_errno = errno, fd = open("/dev/null", O_RDONLY);

	if (fd >= 0) {
		dup2(fd, STDIN_FILENO);
		close(fd);
	}
	errno = saved_errno;
}

static void take_signal(int number)
{
	if (is_reading_stream && (pending || number != SIGINT)) {
		end_standard_input();
	} else if (pending == number) {
		/* The work does not look, or is stuck. */
		signal(number, SIG_DFL);
		raise(number);
	}
	pending = number;
}

static void catch_with(void (*handler)(int), int flags)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = handler,
					  .sa_flags = SA_RESTART | flags };
	struct sigaction before;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &before) &&
		    before.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	/* The write then fails, and that gets a message. */
	signal(SIGXFSZ, SIG_IGN);
}

void interrupt_catch(void)
{
	catch_with(take_signal, 0);
}

static void do_nothing(int number)
{
}

/* For work that is better finished. The same signal again ends the program. */
void interrupt_ignore_once(void)
{
	catch_with(do_nothing, SA_RESETHAND);
}

bool interrupt_is_pending(void)
{
	return pending;
}

/*
 * Until interrupt_end_stream(), a signal only ends standard input, so that what
 * has come is kept. The first Ctrl-C is left to the sender, which gets it too.
 */
void interrupt_begin_stream(void)
{
	is_reading_stream = true;
}

void interrupt_end_stream(void)
{
	is_reading_stream = false;
	pending = 0;
}

/* Returns only if there was no signal. */
void interrupt_deliver(void)
{
	if (!pending)
		return;
	signal(pending, SIG_DFL);
	raise(pending);
}

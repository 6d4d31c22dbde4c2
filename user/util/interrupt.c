// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>

#include "util/interrupt.h"
#include "util/mem.h"

static volatile sig_atomic_t pending;

/* A second one is for work that does not look, such as a blocked read. */
static void take_signal(int number)
{
	if (pending == number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	pending = number;
}

void interrupt_catch(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		if (signal(numbers[i], take_signal) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
	/* The write then fails, and that gets a message. */
	signal(SIGXFSZ, SIG_IGN);
}

bool interrupt_is_pending(void)
{
	return pending;
}

void interrupt_forget(void)
{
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

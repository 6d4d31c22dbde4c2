// SPDX-License-Identifier: GPL-2.0-only
/* Raises an LTTng-UST event and a system call by turns, each with its number. */
#include <lttng/tracef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Far more than the two tracers' estimates of the wall clock can differ by. */
#define PAUSE_US 2000

int main(void)
{
	int turn;

	for (turn = 0; turn < 40; turn += 2) {
		lttng_ust_tracef("turn %d", turn);
		usleep(PAUSE_US);
		syscall(SYS_getpgid, 1000000 + turn + 1);
		usleep(PAUSE_US);
	}
	return 0;
}

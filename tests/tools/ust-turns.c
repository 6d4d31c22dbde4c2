// SPDX-License-Identifier: GPL-2.0-only
/*
 * Alternates between an LTTng-UST event and a system call. Each carries its
 * sequence number.
 */
#include <lttng/tracef.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * The pause is far longer than the difference between the two tracers'
 * estimates of the wall clock.
 */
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

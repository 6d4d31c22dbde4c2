// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command, and prints how long it took and its peak memory. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec begin, end;
	struct rusage usage;
	int status;

	clock_gettime(CLOCK_MONOTONIC, &begin);
	if (argc > 1 && !fork()) {
		execvp(argv[1], argv + 1);
		perror(argv[1]);
		return 1;
	}
	if (wait4(-1, &status, 0, &usage) < 0)
		return 1;
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("measured %lld ns %ld KiB\n",
	       (end.tv_sec - begin.tv_sec) * 1000000000LL + end.tv_nsec -
		       begin.tv_nsec,
	       usage.ru_maxrss);
	return status != 0;
}

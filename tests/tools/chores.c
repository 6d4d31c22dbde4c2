// SPDX-License-Identifier: GPL-2.0-only
/*
 * Causes the same kinds of event on every CPU, in a short time. It ignores its
 * arguments, so that it can stand in for a recorded command such as `sleep 10`. It
 * writes its pid to the file "pid".
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define ROUNDS 3
#define PAGE 4096

static int is_busy(int pid)
{
	char path[64], state = 'X';
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "r");
	if (!file)
		return 0;
	if (fscanf(file, "%*d %*s %c", &state) != 1)
		state = 'X';
	fclose(file);
	return state == 'R' || state == 'D';
}

/*
 * trace-cmd loses a CPU whose reader starts late. `trace-cmd profile` also loses events,
 * or hangs, if a reader is slow at the end.
 */
static void hurry_reader(int pid)
{
	sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ 1 });
	while (is_busy(pid))
		usleep(1000);
}

static void hurry_readers(int recorder)
{
	char path[64], list[1024] = "", *word;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", recorder,
		 recorder);
	file = fopen(path, "r");
	if (!file || (!fgets(list, sizeof(list), file) && ferror(file)))
		exit(1);
	fclose(file);
	for (word = strtok(list, " "); word; word = strtok(NULL, " "))
		if (atoi(word) != getpid())
			hurry_reader(atoi(word));
}

static void do_chores(int cpu, int disk, int zero)
{
	/* The kernel allocates more than 1000 bytes for this many parts. */
	static struct iovec parts[100];
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (page == MAP_FAILED || sched_setaffinity(0, sizeof(set), &set))
		exit(1);
	page[0] = (char)getppid();
	if (read(disk, page, PAGE) != PAGE || readv(zero, parts, 100))
		exit(1);
	munmap(page, PAGE);
	usleep(2000);
}

int main(void)
{
	const char *recorder = getenv("RECORDER");
	int disk = open("/dev/nullb0", O_RDONLY | O_DIRECT);
	int zero = open("/dev/zero", O_RDONLY);
	int nr_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN), i;
	FILE *pid_file = fopen("pid", "w");

	if (!pid_file || fprintf(pid_file, "%d", getpid()) < 0 ||
	    fclose(pid_file))
		return 1;
	if (recorder)
		hurry_readers(atoi(recorder));
	for (i = 0; i < ROUNDS * nr_cpus; i++)
		do_chores(i % nr_cpus, disk, zero);
	return 0;
}

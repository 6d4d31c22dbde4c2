// SPDX-License-Identifier: GPL-2.0-only
/*
 * Enters the kernel through the known call chain outer(), middle(), inner().
 * The Makefile builds it with frame pointers: as a position-independent
 * program, as a program at a fixed address, and as a library.
 *
 * Usage: stacks STEP...
 *
 *   call N        calls getppid N times
 *   sleep N       blocks N times in nanosleep, for 10 ms each
 *   thread N      like call, in a new thread
 *   library PATH  loads the library, calls getppid once in it, and unloads it
 *   map N         makes N executable mappings
 *   wait FIFO     starts a thread, which reads FIFO and then calls getppid once
 *   fork          does the later steps in a child, and waits for it
 *   exec PATH     does the later steps in that program
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "sleep.h"

void library_entry(void);

/*
 * The C library may have no frame pointers. A stack then lacks the function
 * that called it, so that function must not be one of the chain.
 */
static void enter_kernel(long number)
{
	const struct timespec time = { 0, 10000000 };

	syscall(number, &time, NULL);
}

static void inner(long number)
{
	enter_kernel(number);
}

static void middle(long number)
{
	inner(number);
}

static void outer(long number)
{
	middle(number);
}

void library_entry(void)
{
	outer(SYS_getppid);
}

static void *call(void *count)
{
	long left = strtol(count, NULL, 10);

	while (left-- > 0)
		outer(SYS_getppid);
	return NULL;
}

/* A timer can expire before the thread blocks, so this counts real sleeps. */
static void block(long count)
{
	long end = times_slept() + count;

	while (times_slept() < end)
		outer(SYS_nanosleep);
}

static void *call_after_reading(void *path)
{
	int fd = open(path, O_RDONLY);
	char byte;

	if (fd < 0 || read(fd, &byte, 1) < 0)
		err(EXIT_FAILURE, "%s", (char *)path);
	close(fd);
	return call("1");
}

static void in_thread(void *(*function)(void *), char *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, argument))
		errx(EXIT_FAILURE, "cannot start a thread");
	pthread_join(thread, NULL);
}

static void in_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*entry)(void) = library ? dlsym(library, "library_entry") : NULL;

	if (!entry)
		errx(EXIT_FAILURE, "%s", dlerror());
	entry();
	dlclose(library);
}

/* Maps this program, so that each record of a mapping has its path. */
static void map(long count)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	while (count-- > 0) {
		void *code = mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, fd, 0);

		if (code == MAP_FAILED)
			err(EXIT_FAILURE, "mmap");
		munmap(code, 1);
	}
	close(fd);
}

static void go_on_in_child(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		return;
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "fork");
	exit(status ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void do_step(const char *step, char **arguments)
{
	if (!*arguments)
		errx(EXIT_FAILURE, "%s needs an argument", step);
	else if (!strcmp(step, "call"))
		call(*arguments);
	else if (!strcmp(step, "sleep"))
		block(strtol(*arguments, NULL, 10));
	else if (!strcmp(step, "thread"))
		in_thread(call, *arguments);
	else if (!strcmp(step, "library"))
		in_library(*arguments);
	else if (!strcmp(step, "map"))
		map(strtol(*arguments, NULL, 10));
	else if (!strcmp(step, "wait"))
		in_thread(call_after_reading, *arguments);
	else if (strcmp(step, "exec") != 0)
		errx(EXIT_FAILURE, "there is no step %s", step);
	else if (execvp(*arguments, arguments))
		err(EXIT_FAILURE, "%s", *arguments);
}

int main(int argc, char **argv)
{
	int i;

	for (i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "fork")) {
			go_on_in_child();
		} else {
			do_step(argv[i], &argv[i + 1]);
			i++;
		}
	}
	return EXIT_SUCCESS;
}

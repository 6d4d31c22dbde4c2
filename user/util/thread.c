// SPDX-License-Identifier: GPL-2.0-only
#include <semaphore.h>

#include "util/mem.h"
#include "util/thread.h"

#define STACK_SIZE (256 * KIB)

struct thread_args {
	struct thread_step prepare;
	struct thread_step run;
	sem_t is_ready;
};

static void *run_thread(void *argument)
{
	struct thread_args *args = argument;
	const struct thread_step run = args->run;

	if (args->prepare.call)
		args->prepare.call(args->prepare.context);
	/* @args is on the creator's stack, and is invalid after this call. */
	sem_post(&args->is_ready);
	run.call(run.context);
	return NULL;
}

/*
 * Starts a thread that calls @prepare and then @run, and waits until @prepare
 * has returned. Returns 0 or a negative errno.
 */
int thread_start(pthread_t *thread, struct thread_step prepare,
		 struct thread_step run)
{
	struct thread_args args = { prepare, run };
	pthread_attr_t attributes;
	int err;

	sem_init(&args.is_ready, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(thread, &attributes, run_thread, &args);
	pthread_attr_destroy(&attributes);
	while (!err && sem_wait(&args.is_ready))
		continue;
	sem_destroy(&args.is_ready);
	return -err;
}

/*
 * Makes a mutex with priority inheritance, if the kernel has that. It suits a
 * lock that real-time threads share with other threads.
 */
void mutex_init_inheriting(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(mutex, &attributes))
		pthread_mutex_init(mutex, NULL);
	pthread_mutexattr_destroy(&attributes);
}

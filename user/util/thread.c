// SPDX-License-Identifier: GPL-2.0-only
#include <semaphore.h>

#include "util/mem.h"
#include "util/thread.h"

#define STACK_SIZE (256 * KIB)

struct launch {
	struct thread_step prepare;
	struct thread_step run;
	sem_t is_ready;
};

static void *run_thread(void *argument)
{
	struct launch *launch = argument;
	const struct thread_step run = launch->run;

	if (launch->prepare.call)
		launch->prepare.call(launch->prepare.context);
	/* From here on, @launch may be gone. */
	sem_post(&launch->is_ready);
	run.call(run.context);
	return NULL;
}

/* Waits until the new thread is past @prepare. Returns a negative errno. */
int thread_start(pthread_t *thread, struct thread_step prepare,
		 struct thread_step run)
{
	struct launch launch = { prepare, run };
	pthread_attr_t attributes;
	int err;

	sem_init(&launch.is_ready, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(thread, &attributes, run_thread, &launch);
	pthread_attr_destroy(&attributes);
	while (!err && sem_wait(&launch.is_ready))
		continue;
	sem_destroy(&launch.is_ready);
	return -err;
}

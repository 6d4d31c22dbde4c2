/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_THREAD_H
#define RINGTAP_UTIL_THREAD_H

#include <pthread.h>

/* A callback and its argument. @call may be NULL in a thread's prepare step. */
struct thread_step {
	void (*call)(void *context);
	void *context;
};

int thread_start(pthread_t *thread, struct thread_step prepare,
		 struct thread_step run);
void mutex_init_inheriting(pthread_mutex_t *mutex);

#endif /* RINGTAP_UTIL_THREAD_H */

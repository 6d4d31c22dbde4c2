// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>

#include "schema/groups.h"
#include "util/mem.h"

/**
 * struct thread_groups - see groups.h
 * @lock: guards @links
 * @links: by thread id, another thread of its group that is nearer the leader;
 *         0 for a leader. Only the pages that are written take memory.
 * @catch_up: adds what has happened since the last question; may be NULL
 * @source: for @catch_up
 */
struct thread_groups {
	pthread_mutex_t lock;
	u32 *links;
	void (*catch_up)(void *source);
	void *source;
};

struct thread_groups *thread_groups_new(void)
{
	struct thread_groups *groups = xzalloc(sizeof(*groups));

	pthread_mutex_init(&groups->lock, NULL);
	return groups;
}

/* Only while no plan runs. */
void thread_groups_set_source(struct thread_groups *groups,
			      void (*catch_up)(void *source), void *source)
{
	groups->catch_up = catch_up;
	groups->source = source;
}

/* Halves the path as it goes, so that a chain of threads stays cheap. */
static u32 find_leader(struct thread_groups *groups, u32 tid)
{
	u32 *links = groups->links;

	while (links && tid < TID_LIMIT && links[tid]) {
		if (links[links[tid]])
			links[tid] = links[links[tid]];
		tid = links[tid];
	}
	return tid;
}

/*
 * Puts @tid in the group of @member, or in one of its own if they are the same.
 * That @member is itself a thread may become known later.
 */
void thread_groups_join(struct thread_groups *groups, u32 tid, u32 member)
{
	if (tid >= TID_LIMIT || member >= TID_LIMIT)
		return;

	pthread_mutex_lock(&groups->lock);
	if (groups->links && groups->links[tid])
		groups->links[tid] = 0;
	/* With its old link gone, this also keeps a reused id from making a loop. */
	member = find_leader(groups, member);
	if (member != tid) {
		if (!groups->links)
			groups->links = xzalloc(TID_LIMIT * sizeof(u32));
		groups->links[tid] = member;
	}
	pthread_mutex_unlock(&groups->lock);
}

u32 ringtap_find_group(struct thread_groups *groups, u32 tid)
{
	if (!groups)
		return tid;
	if (groups->catch_up)
		groups->catch_up(groups->source);

	pthread_mutex_lock(&groups->lock);
	tid = find_leader(groups, tid);
	pthread_mutex_unlock(&groups->lock);
	return tid;
}

void thread_groups_free(struct thread_groups *groups)
{
	if (!groups)
		return;
	pthread_mutex_destroy(&groups->lock);
	free(groups->links);
	free(groups);
}

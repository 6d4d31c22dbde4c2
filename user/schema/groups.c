// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>

#include "schema/groups.h"
#include "util/mem.h"

/**
 * struct thread_groups - a union-find table of threads and their group leaders
 * @lock: protects @links
 * @links: For each thread id, a thread of the same group that is nearer to the
 *         leader, or 0 for a leader. Only the written pages use memory.
 * @catch_up: called before each lookup to add new threads; may be NULL
 * @source: the argument of @catch_up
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

/* Do not call this while a plan runs: plans read @catch_up without the lock. */
void thread_groups_set_source(struct thread_groups *groups,
			      void (*catch_up)(void *source), void *source)
{
	groups->catch_up = catch_up;
	groups->source = source;
}

/*
 * Follows the links from @tid to its group leader. It halves the path on the
 * way, so that later lookups in a long chain of threads are fast.
 */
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
 * Puts @tid in the thread group of @member. If the two are equal, @tid becomes
 * a group leader. @member does not have to be a leader, and may itself join a
 * group later.
 */
void thread_groups_join(struct thread_groups *groups, u32 tid, u32 member)
{
	if (tid >= TID_LIMIT || member >= TID_LIMIT)
		return;

	pthread_mutex_lock(&groups->lock);
	if (groups->links && groups->links[tid])
		groups->links[tid] = 0;
	/*
	 * The old link of @tid was cleared above, so a reused thread id cannot
	 * create a cycle here.
	 */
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

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes the context fields of the current task. The task may be exiting, so a
 * pid or a namespace that it has already released is written as 0. The caller
 * has interrupts disabled, which acts as an RCU read-side critical section.
 */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/ipc_namespace.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include "../cgroup_watch.h"
#include "../codec/plan.h"
#include "context.h"

#define NS_INODE(space)                         \
	({                                      \
		__auto_type __space = (space);  \
		__space ? __space->ns.inum : 0; \
	})

static u32 innermost_id(const struct pid *pid)
{
	return pid ? pid->numbers[pid->level].nr : 0;
}

static const struct pid *own_process(void)
{
	return READ_ONCE(current->signal->pids[PIDTYPE_TGID]);
}

static u32 context_value(enum ringtap_context_item item)
{
	const struct nsproxy *spaces = READ_ONCE(current->nsproxy);
	const struct pid *thread = READ_ONCE(current->thread_pid);

	switch (item) {
	case RINGTAP_CONTEXT_PID:
		return current->tgid;
	case RINGTAP_CONTEXT_VPID:
		return thread ? innermost_id(own_process()) : 0;
	case RINGTAP_CONTEXT_VTID:
		return innermost_id(thread);
	case RINGTAP_CONTEXT_PID_NS:
		return thread ? NS_INODE(thread->numbers[thread->level].ns) : 0;
	case RINGTAP_CONTEXT_NET_NS:
		return spaces ? NS_INODE(spaces->net_ns) : 0;
	case RINGTAP_CONTEXT_UTS_NS:
		return spaces ? NS_INODE(spaces->uts_ns) : 0;
	case RINGTAP_CONTEXT_IPC_NS:
		return spaces ? NS_INODE(spaces->ipc_ns) : 0;
	case RINGTAP_CONTEXT_USER_NS:
		return NS_INODE(current_user_ns());
	case RINGTAP_CONTEXT_CGROUP_NS:
		return spaces ? NS_INODE(spaces->cgroup_ns) : 0;
	default:
		return 0;
	}
}

/*
 * Writes ringtap_context_size(@items) bytes, and returns the end of the output.
 */
u8 *ringtap_put_context(u8 *out, u32 items)
{
	for (; items; items &= items - 1) {
		enum ringtap_context_item item = __ffs(items);

		if (item == RINGTAP_CONTEXT_COMM)
			memcpy(out, current->comm, RINGTAP_COMM_SIZE);
		else if (item == RINGTAP_CONTEXT_CGROUP)
			store_u64(out, ringtap_cgroup_id(current));
		else
			store_u32(out, context_value(item));
		out += ringtap_context_item_size(item);
	}
	return out;
}

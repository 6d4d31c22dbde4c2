// SPDX-License-Identifier: GPL-2.0-only
#include "schema/context.h"
#include "util/buf.h"
#include "util/log.h"

const char *const context_names[RINGTAP_NR_CONTEXT_ITEMS] = {
	[RINGTAP_CONTEXT_PID] = "pid",
	[RINGTAP_CONTEXT_COMM] = "comm",
	[RINGTAP_CONTEXT_VPID] = "vpid",
	[RINGTAP_CONTEXT_VTID] = "vtid",
	[RINGTAP_CONTEXT_PID_NS] = "pid_ns",
	[RINGTAP_CONTEXT_NET_NS] = "net_ns",
	[RINGTAP_CONTEXT_UTS_NS] = "uts_ns",
	[RINGTAP_CONTEXT_IPC_NS] = "ipc_ns",
	[RINGTAP_CONTEXT_USER_NS] = "user_ns",
	[RINGTAP_CONTEXT_CGROUP_NS] = "cgroup_ns",
	[RINGTAP_CONTEXT_CGROUP] = "cgroup",
};

static int add_item(const char *name, u32 *items)
{
	struct buf known __autobuf = {};
	size_t i;

	/* Every event already has the thread id. */
	if (streq(name, "tid"))
		return 0;

	for (i = 0; i < ARRAY_SIZE(context_names); i++) {
		if (streq(name, context_names[i])) {
			*items |= 1u << i;
			return 0;
		}
		buf_printf(&known, "%s%s", i ? ", " : "", context_names[i]);
	}
	return fail("--context has no item '%s'; the items are %s", name,
		    known.data);
}

/* Parses a comma-separated list of names, and sets their bits in @items. */
int context_parse(const char *list, u32 *items)
{
	struct strings names = {};
	char **name;
	int err = 0;

	strings_split(&names, list, ", ");
	vec_for_each(name, &names)
		err = err ?: add_item(*name, items);
	strings_free(&names);
	return err;
}

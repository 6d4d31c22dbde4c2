// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "ftrace/events.h"
#include "ftrace/permission.h"
#include "ftrace/trial.h"
#include "util/log.h"
#include "util/units.h"

static bool has_settings(const struct selection *selection)
{
	const struct selected_event *event;

	vec_for_each(event, selection)
		if (event->filtered_by || event->triggers.count)
			return true;
	return false;
}

/*
 * Logs the kernel's objection and returns -1, if it has one. The instance needs no
 * journal, because its mark gets it removed if this process is killed.
 */
int try_filters_and_triggers(const struct event_requests *requests,
			     const struct selection *selection)
{
	char *name __autofree = xasprintf(TRIAL_PREFIX "%llu",
					  clock_ns(CLOCK_REALTIME));
	struct undo_log log = {};
	struct instance instance;
	int err;

	if (!has_settings(selection))
		return 0;
	if (!may_make_instances())
		return fail(
			"-f and -R are first tried in a new instance, to which this user could not write; start the recording again with them, or see `ringtap doctor`");
	err = instance_open_named(&instance, &log, name) ||
	      instance_switch(&instance, false) ||
	      events_set_filters(&instance, requests, selection) ||
	      events_set_triggers(&instance, requests, selection, true);
	undo_all(&log);
	instance_close(&instance);
	return -err;
}

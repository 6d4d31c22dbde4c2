// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap reset`: removes ringtap's changes to tracefs, and nothing else. */
#include "cmd/command.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "ftrace/mount.h"
#include "ftrace/others.h"
#include "util/log.h"

static int end_recording(const char *name)
{
	struct control_reply reply;

	if (daemon_request(name, CONTROL_END, NULL, &reply))
		return -1;
	/*
	 * Print the daemon's log. If the recording failed, reset succeeds
	 * anyway.
	 */
	daemon_await_end(name);
	note("ended the recording named '%s'", name);
	return 0;
}

/*
 * Ends all recordings. They are signalled first, because a signal also reaches
 * foreground recordings and daemons of other ringtap versions.
 */
static void end_all(void)
{
	struct strings names = {};
	unsigned int count = journals_stop_recorders();
	char **name;

	registry_list(&names);
	vec_for_each(name, &names)
		daemon_end_if_running(*name);
	strings_free(&names);
	if (count)
		note("ended %u recording%s", count, count > 1 ? "s" : "");
	if (journals_replay(true))
		note("removed what earlier recordings had left in tracefs");
}

static void list_others(void)
{
	struct strings others = {};
	char **other;

	find_other_tracing(&others);
	vec_for_each(other, &others)
		note("left as it is: %s", *other);
	if (!others.count)
		note("nothing else is tracing through tracefs");
	strings_free(&others);
}

static int run(const struct command *command, int argc, char **argv)
{
	const char *name = NULL;
	int ret = read_only_options(command, argc, argv, take_control_option,
				    &name);

	if (ret)
		return status_of_bad_options(ret);
	if (registry_check_access())
		return EXIT_FAILURE;
	if (name)
		return end_recording(name) ? EXIT_FAILURE : EXIT_SUCCESS;
	if (tracefs_check_access())
		return EXIT_FAILURE;
	end_all();
	list_others();
	return EXIT_SUCCESS;
}

const struct command reset_command = {
	.name = "reset",
	.synopsis = "[OPTIONS]",
	.summary =
		"End ringtap's recordings, and remove what it has left in tracefs",
	.options = { control_option_table },
	.refused = control_refused_table,
	.run = run,
};

// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stop`, `restart`, `clear` and `rotate`: each is one order. */
#include "cmd/steer.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "sink/occupant.h"
#include "util/log.h"

const struct cli_option steer_option_table[] = {
	{ .help = "Options" },
	{ OPT_RECORDING_NAME, "name", "NAME", "which recording" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

#define BY_NAME "recordings go by --name, which `ringtap status` shows"

const struct cli_option steer_refused_table[] = {
	{ 'B', NULL, NULL, BY_NAME },
	{ 'a', NULL, NULL, BY_NAME },
	{ 't', NULL, NULL, BY_NAME },
	{},
};

/* @name points to a string. */
int take_steer_option(void *name, int id, char *text)
{
	if (id == 'q') {
		log_set_quiet(true);
		return 0;
	}
	*(const char **)name = text;
	return registry_check_name(text);
}

/* For a command that takes nothing else. Returns 0, -1 or OPTIONS_DONE. */
int read_only_options(const struct command *command, int argc, char **argv,
		      int (*take)(void *settings, int id, char *argument),
		      void *settings)
{
	int first = read_options(command, argc, argv, take, settings);

	if (first >= 0 && first < argc)
		return fail(
			"%s takes only options, and was given '%s'; see `ringtap %s --help`",
			command->name, argv[first], command->name);
	return first < 0 ? first : 0;
}

static int give_order(const struct command *command, enum order order, int argc,
		      char **argv)
{
	const char *name = DEFAULT_NAME;
	int ret = read_only_options(command, argc, argv, take_steer_option,
				    &name);
	struct control_reply reply;

	if (ret)
		return status_of_bad_options(ret);
	if (registry_check_access())
		return EXIT_FAILURE;

	ret = daemon_order(name, order, NULL, &reply);
	if (reply.status.state == STATE_ENDING)
		return daemon_await_end(name) ?:
			       ret	      ? EXIT_FAILURE :
						EXIT_SUCCESS;
	if (ret)
		return EXIT_FAILURE;

	if (order == ORDER_STOP)
		note("stopped; `ringtap extract` writes what it holds");
	if (order == ORDER_ROTATE)
		note("finished %s/" SERIES_NAME_FORMAT, reply.status.output,
		     CHUNK_PREFIX, reply.status.chunks - 1);
	return EXIT_SUCCESS;
}

static int run_stop(int argc, char **argv)
{
	return give_order(&stop_command, ORDER_STOP, argc, argv);
}

static int run_restart(int argc, char **argv)
{
	return give_order(&restart_command, ORDER_RESTART, argc, argv);
}

static int run_clear(int argc, char **argv)
{
	return give_order(&clear_command, ORDER_CLEAR, argc, argv);
}

static int run_rotate(int argc, char **argv)
{
	return give_order(&rotate_command, ORDER_ROTATE, argc, argv);
}

#define STEER_COMMAND(word, text)                  \
	const struct command word##_command = {    \
		.name = #word,                     \
		.synopsis = "[OPTIONS]",           \
		.summary = (text),                 \
		.options = { steer_option_table }, \
		.refused = steer_refused_table,    \
		.run = run_##word                  \
	}

STEER_COMMAND(stop, "Stop a background recording, and complete its output");
STEER_COMMAND(restart, "Resume a flight recorder that has stopped");
STEER_COMMAND(clear, "Empty a flight recorder");
STEER_COMMAND(rotate,
	      "Finish a background recording's chunk, and begin the next");

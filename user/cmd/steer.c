// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stop`, `restart`, `clear` and `rotate`: each is one order. */
#include "cmd/command.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "sink/occupant.h"
#include "util/log.h"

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

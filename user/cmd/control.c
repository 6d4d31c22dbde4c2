// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stop`, `restart`, `clear` and `rotate`: each sends one request. */
#include "cmd/command.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "transport/ctf_files.h"
#include "util/log.h"
#include "util/path.h"

static int send_request(const struct command *command, enum control_op op,
			int argc, char **argv)
{
	const char *name = DEFAULT_NAME;
	int ret = read_only_options(command, argc, argv, take_control_option,
				    &name);
	struct control_reply reply;

	if (ret)
		return status_of_bad_options(ret);
	if (registry_check_access())
		return EXIT_FAILURE;

	ret = daemon_request(name, op, NULL, &reply);
	if (reply.status.state == STATE_ENDING)
		return daemon_await_end(name) ?:
			       ret	      ? EXIT_FAILURE :
						EXIT_SUCCESS;
	if (ret)
		return EXIT_FAILURE;

	if (op == CONTROL_STOP)
		note("stopped; `ringtap extract` writes what it holds");
	if (op == CONTROL_ROTATE)
		note("finished %s/" NUMBERED_NAME_FORMAT, reply.status.output,
		     CHUNK_PREFIX, reply.status.chunks - 1);
	return EXIT_SUCCESS;
}

static int run_stop(const struct command *command, int argc, char **argv)
{
	return send_request(command, CONTROL_STOP, argc, argv);
}

static int run_restart(const struct command *command, int argc, char **argv)
{
	return send_request(command, CONTROL_RESTART, argc, argv);
}

static int run_clear(const struct command *command, int argc, char **argv)
{
	return send_request(command, CONTROL_CLEAR, argc, argv);
}

static int run_rotate(const struct command *command, int argc, char **argv)
{
	return send_request(command, CONTROL_ROTATE, argc, argv);
}

#define CONTROL_COMMAND(word, text)                  \
	const struct command word##_command = {      \
		.name = #word,                       \
		.synopsis = "[OPTIONS]",             \
		.summary = (text),                   \
		.options = { control_option_table }, \
		.refused = control_refused_table,    \
		.run = run_##word                    \
	}

CONTROL_COMMAND(stop, "Stop a background recording, and complete its output");
CONTROL_COMMAND(restart, "Resume a flight recorder that has stopped");
CONTROL_COMMAND(clear, "Empty a flight recorder");
CONTROL_COMMAND(rotate,
		"Finish a background recording's chunk, and begin the next");

// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stop`, `restart`, `clear` and `rotate`: each sends one request. */
#include "cmd/buffers.h"
#include "daemon/client.h"
#include "ftrace/lasting.h"
#include "ftrace/shared_instances.h"
#include "transport/ctf_files.h"
#include "util/log.h"
#include "util/path.h"

static int send_request(const char *name, enum control_op op)
{
	struct control_reply reply;
	int ret = daemon_request(name, op, NULL, &reply);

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

/* Does to one of ftrace's own instances what @op does to a recording. */
static int change_instance(const char *name, enum control_op op)
{
	struct instance instance;
	int err;

	if (op == CONTROL_STOP)
		return lasting_stop(name) ? EXIT_FAILURE : EXIT_SUCCESS;
	if (shared_instance_take(&instance, name))
		return EXIT_FAILURE;
	err = op == CONTROL_CLEAR ? instance_set(&instance, "trace", "") :
				    instance_switch(&instance, true);
	instance_close(&instance);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Carries on after a failure. Returns the first exit status that is not 0. */
static int change_buffers(struct buffer_choice *choice, enum control_op op)
{
	const struct buffer *buffer;
	struct buffers buffers = {};
	int status = 0;

	/* trace-cmd's `clear -a` includes the top instance. */
	choice->has_top |= op == CONTROL_CLEAR && choice->has_all;
	if (op == CONTROL_ROTATE)
		choice->name = choice->name ?: default_recording();
	if (buffers_find(choice, &buffers))
		return EXIT_FAILURE;
	if (!buffers.count)
		note("-a finds no instance and no recording; -t adds the top buffer");
	vec_for_each(buffer, &buffers) {
		int own;

		log_set_subject(buffers.count > 1 ? buffer->label : NULL);
		own = buffer->recording ? send_request(buffer->recording, op) :
					  change_instance(buffer->label, op);
		status = status ?: own;
	}
	log_set_subject(NULL);
	buffers_free(&buffers);
	return status;
}

static int control(const struct command *command, enum control_op op, int argc,
		   char **argv)
{
	struct buffer_choice choice = {};
	int ret =
		read_only_options(command, argc, argv, buffer_choice_take, &choice) ?:
			buffer_choice_check(&choice);

	ret = ret ? status_of_bad_options(ret) : change_buffers(&choice, op);
	strings_free(&choice.instances);
	return ret;
}

static int run_stop(const struct command *command, int argc, char **argv)
{
	return control(command, CONTROL_STOP, argc, argv);
}

static int run_restart(const struct command *command, int argc, char **argv)
{
	return control(command, CONTROL_RESTART, argc, argv);
}

static int run_clear(const struct command *command, int argc, char **argv)
{
	return control(command, CONTROL_CLEAR, argc, argv);
}

static int run_rotate(const struct command *command, int argc, char **argv)
{
	return control(command, CONTROL_ROTATE, argc, argv);
}

#define CONTROL_COMMAND(word, text, more_options)                  \
	const struct command word##_command = {                    \
		.name = #word,                                     \
		.synopsis = "[OPTIONS]",                           \
		.summary = (text),                                 \
		.options = { control_option_table, more_options }, \
		.run = run_##word                                  \
	}

CONTROL_COMMAND(stop, "Stop a background recording, and complete its output",
		buffer_option_table);
CONTROL_COMMAND(restart, "Resume a flight recorder that has stopped",
		buffer_option_table);
CONTROL_COMMAND(clear, "Empty a flight recorder", buffer_option_table);
CONTROL_COMMAND(rotate,
		"Finish a background recording's chunk, and begin the next",
		NULL);

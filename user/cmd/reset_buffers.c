// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "cmd/reset_buffers.h"
#include "cmd/values.h"
#include "daemon/client.h"
#include "ftrace/reset.h"
#include "ftrace/shared_instances.h"
#include "util/log.h"

const struct cli_option reset_option_table[] = {
	{ .help = "To reset instances, whoever has set them up" },
	{ 'b', NULL, "SIZE",
	  "resize the buffers of the -B, -a or -t before it" },
	{ 'd', NULL, NULL, "delete the instances of the -B or -a before it" },
	{ 'k', NULL, "KIND",
	  "keep these dynamic events, such as kprobe or all" },
	{},
};

static bool is_top(const struct reset_step *step)
{
	return step->instance && streq(step->instance, TOP_NAME);
}

/* Takes an option of reset_option_table[] or buffer_option_table[]. */
int reset_steps_take(struct reset_steps *steps, int id, const char *text)
{
	struct reset_step *last;

	if (id == 'k')
		return dynamic_kinds_parse(text, &steps->kept_kinds);
	if (id == 'B' && instance_argument(text))
		return -1;
	if (id == 'B' || id == 'a')
		vec_push(steps, (struct reset_step){ id == 'B' ? text : NULL });
	else if (id == 't' || !steps->count)
		vec_push(steps, (struct reset_step){ TOP_NAME });

	last = &steps->items[steps->count - 1];
	if (id == 'd' && is_top(last))
		return fail(
			"-d deletes the instances of the -B or -a before it, and the top instance cannot be deleted");
	last->deletes |= id == 'd';
	return id == 'b' ? size_argument("-b", text, &last->buffer_size) : 0;
}

int end_recording(const char *name)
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

static int reset_or_delete(const struct reset_step *step, const char *name)
{
	struct instance instance;
	int err;

	if (shared_instance_take(&instance, name))
		return -1;
	if (step->deletes && !rmdir(instance.path))
		err = 0;
	else if (step->deletes)
		err = fail_with(errno, "cannot delete %s", instance.path) |
		      reset_instance(&instance);
	else
		err = reset_instance(&instance);
	if (!step->deletes && step->buffer_size)
		err |= instance_set_number(&instance, "buffer_size_kb",
					   step->buffer_size / KIB);
	if (!err)
		note("%s %s", step->deletes ? "deleted" : "reset",
		     instance.path);
	instance_close(&instance);
	return err;
}

/* An instance that a recording has made ends with it, so it need not exist any more. */
static int reset_buffer(const struct reset_step *step,
			const struct buffer *buffer)
{
	if (buffer->recording && end_recording(buffer->recording))
		return -1;
	if (buffer->is_instance && shared_instance_exists(buffer->label))
		return reset_or_delete(step, buffer->label);
	if (!buffer->recording)
		note("there is no instance '%s' to reset", buffer->label);
	if (step->buffer_size)
		warning("-b has no effect on '%s', which does not exist now",
			buffer->label);
	return 0;
}

/* Carries on after a failure. With only -k, the top instance is reset. */
int reset_steps_run(struct reset_steps *steps)
{
	const struct reset_step *step;
	const struct buffer *buffer;
	unsigned int count;
	int err = 0;

	if (!steps->count)
		vec_push(steps, (struct reset_step){ TOP_NAME });
	vec_for_each(step, steps) {
		struct buffers buffers = {};

		if (step->instance)
			buffers_add(&buffers, step->instance);
		else
			buffers_add_all(&buffers);
		vec_for_each(buffer, &buffers)
			err |= reset_buffer(step, buffer);
		buffers_free(&buffers);
	}
	count = remove_dynamic_events(steps->kept_kinds);
	if (count)
		note("removed %u dynamic event%s", count, count > 1 ? "s" : "");
	return err;
}

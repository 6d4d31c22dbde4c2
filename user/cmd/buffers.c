// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/buffers.h"
#include "cmd/values.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/lasting.h"
#include "ftrace/mount.h"
#include "ftrace/shared_instances.h"
#include "util/log.h"

/*
 * `start -B one` takes the default name, and in trace-cmd leaves the top instance free.
 * So a later `start` without -B gets this name, and is the default recording then.
 */
#define SECOND_DEFAULT_NAME DEFAULT_NAME ".top"

const struct cli_option buffer_option_table[] = {
	{ 'B', NULL, "INSTANCE",
	  "this instance, or the recording that uses it" },
	{ 'a', NULL, NULL, "every instance and recording but the top one" },
	{ 't', NULL, NULL, "the default recording, or else the top instance" },
	{},
};

/* Takes an option of buffer_option_table[] or control_option_table[]. */
int buffer_choice_take(void *context, int id, char *text)
{
	struct buffer_choice *choice = context;

	if (id == 'B' && instance_argument(text))
		return -1;
	if (id == 't' || (id == 'B' && streq(text, TOP_NAME)))
		choice->has_top = true;
	else if (id == 'B' && !strings_have(&choice->instances, text))
		strings_add(&choice->instances, text);
	else if (id == 'a')
		choice->has_all = true;
	else if (id != 'B')
		return take_control_option(&choice->name, id, text);
	return 0;
}

int buffer_choice_check(const struct buffer_choice *choice)
{
	if (choice->name && chooses_instances(choice))
		return fail(
			"--name selects one recording, and -B, -a and -t select by instance; give only one kind");
	return 0;
}

/* For a command that works on one buffer. */
int buffer_choice_check_one(const struct buffer_choice *choice)
{
	if (choice->instances.count + choice->has_top > 1)
		return fail(
			"this works on one instance at a time, and -B is given twice");
	return buffer_choice_check(choice);
}

static bool ask(const char *name, struct control_reply *reply)
{
	*reply = (struct control_reply){};
	return registry_state(name) == ENTRY_ALIVE &&
	       !daemon_get_status(name, reply);
}

/* Returns the name of the recording that a command takes without options. */
const char *default_recording(void)
{
	return registry_state(SECOND_DEFAULT_NAME) == ENTRY_NONE ?
		       DEFAULT_NAME :
		       SECOND_DEFAULT_NAME;
}

/* Returns the name for a new recording that has neither --name nor -B. */
const char *name_for_default(void)
{
	struct control_reply reply;

	if (ask(DEFAULT_NAME, &reply) && reply.has_named_instance &&
	    !streq(reply.instance, TOP_NAME))
		return SECOND_DEFAULT_NAME;
	return default_recording();
}

/* Returns true if the recording uses ftrace's top instance, and not a private one. */
bool recording_is_in_top(const char *name)
{
	struct control_reply reply;

	return ask(name, &reply) && streq(reply.instance, TOP_NAME);
}

/*
 * Returns the name of the running background recording that stands for @instance,
 * or NULL. @instance is as -B takes it. The caller frees the result.
 */
char *recording_in_instance(const char *instance)
{
	struct control_reply reply;
	struct strings names = {};
	char **name, *found = NULL;

	if (streq(instance, TOP_NAME) && ask(default_recording(), &reply) &&
	    !reply.has_named_instance)
		return xstrdup(default_recording());
	registry_list(&names);
	vec_for_each(name, &names)
		if (!found && ask(*name, &reply) &&
		    streq(reply.instance, instance))
			found = xstrdup(*name);
	strings_free(&names);
	return found;
}

/* Takes ownership of the strings. Adds nothing if @buffers has that buffer already. */
static void add_once(struct buffers *buffers, struct buffer buffer)
{
	const struct buffer *known;

	vec_for_each(known, buffers) {
		if (buffer.recording && known->recording ?
			    streq(known->recording, buffer.recording) :
			    streq(known->label, buffer.label)) {
			free(buffer.label);
			free(buffer.recording);
			return;
		}
	}
	vec_push(buffers, buffer);
}

void buffers_add(struct buffers *buffers, const char *instance)
{
	add_once(buffers,
		 (struct buffer){ xstrdup(instance),
				  recording_in_instance(instance), true });
}

/* A recording may have the name of an instance that it does not use. */
static char *label_of(const char *name, const struct control_reply *reply)
{
	if (reply->has_named_instance)
		return xstrdup(reply->instance);
	return shared_instance_exists(name) ?
		       xasprintf("%s (recording)", name) :
		       xstrdup(name);
}

/* Adds what -a selects. */
void buffers_add_all(struct buffers *buffers)
{
	char *top __autofree = recording_in_instance(TOP_NAME);
	struct strings recordings = {}, instances = {};
	struct control_reply reply;
	char **name;

	registry_list(&recordings);
	vec_for_each(name, &recordings)
		if (!(top && streq(*name, top)) && ask(*name, &reply))
			add_once(buffers,
				 (struct buffer){ label_of(*name, &reply),
						  xstrdup(*name),
						  reply.has_named_instance });
	list_shared_instances(&instances);
	vec_for_each(name, &instances)
		add_once(buffers,
			 (struct buffer){ xstrdup(*name), NULL, true });
	strings_free(&recordings);
	strings_free(&instances);
}

/*
 * The top buffer comes first. Without -B, -a or -t, the result is the recording of
 * --name or the default one, even if it does not exist. ftrace's top instance replaces a
 * missing default one only if ringtap has set it up, as it may belong to someone else.
 */
int buffers_find(const struct buffer_choice *choice, struct buffers *buffers)
{
	const char *recording = choice->name ?: default_recording();
	char **name;

	if (registry_check_access())
		return -1;
	if (!chooses_instances(choice)) {
		if (!choice->name && registry_state(recording) == ENTRY_NONE &&
		    tracefs_mount_point() && lasting_uses_top())
			buffers_add(buffers, TOP_NAME);
		else
			add_once(buffers,
				 (struct buffer){ xstrdup(recording),
						  xstrdup(recording) });
		return 0;
	}
	if (tracefs_check_access())
		return -1;
	if (choice->has_top)
		buffers_add(buffers, TOP_NAME);
	vec_for_each(name, &choice->instances)
		buffers_add(buffers, *name);
	if (choice->has_all)
		buffers_add_all(buffers);
	return 0;
}

/* Fails if an instance is missing or busy. Call it before the first change. */
int buffers_check(const struct buffers *buffers)
{
	const struct buffer *buffer;

	vec_for_each(buffer, buffers)
		if (!buffer->recording &&
		    shared_instance_check_unused(buffer->label))
			return -1;
	return 0;
}

/*
 * Finds the ftrace instance of @buffer, which the caller must close. For a recording,
 * @state gets its status.
 */
int buffer_find_instance(const struct buffer *buffer, struct instance *instance,
			 struct control_reply *state)
{
	if (!buffer->recording)
		return shared_instance_find(instance, buffer->label);
	if (daemon_request(buffer->recording, CONTROL_STATUS, NULL, state))
		return -1;
	if (!*state->instance)
		return fail(
			"the recording named '%s' was started by an older ringtap, which does not name its instance",
			buffer->recording);
	return shared_instance_find(instance, state->instance);
}

void buffers_free(struct buffers *buffers)
{
	struct buffer *buffer;

	vec_for_each(buffer, buffers) {
		free(buffer->label);
		free(buffer->recording);
	}
	free(buffers->items);
	*buffers = (struct buffers){};
}

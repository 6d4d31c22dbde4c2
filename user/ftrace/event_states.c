// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <errno.h>

#include "ftrace/event_states.h"
#include "util/log.h"

/*
 * Adds the entries of @folder that have @type, which is DT_DIR or DT_REG. They are in
 * the kernel's order, as trace-cmd prints them. Logs a failure and returns -1.
 */
int instance_list(const struct instance *instance, const char *folder,
		  unsigned char type, struct strings *names)
{
	char *path __autofree = instance_path(instance, folder);
	DIR *dir = opendir(path);
	const struct dirent *entry;

	if (!dir)
		return fail_with(errno, "cannot read %s", path);
	while ((entry = readdir(dir)))
		if (entry->d_type == type && !streq(entry->d_name, ".") &&
		    !streq(entry->d_name, ".."))
			strings_add(names, entry->d_name);
	closedir(dir);
	return 0;
}

/*
 * Returns the content of @file without the white space at its end. It is empty if the
 * instance has no such file. The caller frees it.
 */
char *instance_read_trimmed(const struct instance *instance, const char *file)
{
	struct buf text __autobuf = {};
	size_t size;

	instance_read(instance, file, &text);
	for (size = text.size; size && isspace((u8)text.data[size - 1]);)
		size--;
	return xstrndup(buf_text(&text), size);
}

/* Adds every event to @states, with nothing set. */
int event_states_list(const struct instance *instance,
		      struct event_states *states)
{
	struct strings systems = {};
	int err = instance_list(instance, "events", DT_DIR, &systems);
	char **system, **name;

	vec_for_each(system, &systems) {
		char *folder __autofree = xasprintf("events/%s", *system);
		struct strings names = {};

		err = err ?: instance_list(instance, folder, DT_DIR, &names);
		vec_for_each(name, &names)
			vec_push(states, (struct event_state){ xstrdup(*system),
							       *name });
		free(names.items);
	}
	strings_free(&systems);
	return err;
}

static char *read_event_file(const struct instance *instance,
			     const struct event_state *state, const char *name)
{
	char *file __autofree = xasprintf("events/%s/%s/%s", state->system,
					  state->name, name);

	return instance_read_trimmed(instance, file);
}

static void read_state(const struct instance *instance,
		       const struct strings *hooked, struct event_state *state)
{
	char *entry __autofree = xasprintf("%s:%s", state->system, state->name);
	char *filter __autofree = read_event_file(instance, state, "filter");
	char *triggers __autofree = read_event_file(instance, state, "trigger");
	char *enable __autofree = NULL;

	if (*filter && !streq(filter, "none"))
		state->filter = xstrdup(filter);
	/* Without a trigger, the file has a comment that lists the kinds. */
	if (*triggers && *triggers != '#')
		state->triggers = xstrdup(triggers);
	state->is_hooked = strings_have(hooked, entry);
	if (!state->is_hooked)
		return;
	enable = read_event_file(instance, state, "enable");
	state->is_enabled = *enable == '1';
}

/* Fills in the result of event_states_list() from tracefs. */
void event_states_read(const struct instance *instance,
		       struct event_states *states)
{
	struct strings hooked = {};
	struct event_state *state;

	instance_read_enabled(instance, &hooked);
	vec_for_each(state, states)
		read_state(instance, &hooked, state);
	strings_free(&hooked);
}

void event_states_free(struct event_states *states)
{
	struct event_state *state;

	vec_for_each(state, states) {
		free(state->system);
		free(state->name);
		free(state->filter);
		free(state->triggers);
	}
	free(states->items);
}

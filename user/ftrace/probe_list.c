// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/instance.h"
#include "ftrace/probe_list.h"

/* Returns the second word of @definition, which says where the probe is. */
const char *probe_find_place(const char *definition)
{
	const char *end_of_name = definition +
				  strcspn(definition, PROBE_SPACES);

	return end_of_name + strspn(end_of_name, PROBE_SPACES);
}

/*
 * Returns a copy of @definition, which is like "p:group/name place arguments",
 * with @name in place of "group/name". @name may be empty.
 */
char *probe_with_name(const char *definition, const char *name)
{
	return xasprintf("%.*s:%s%s",
			 (int)strcspn(definition, ":" PROBE_SPACES), definition,
			 name, definition + strcspn(definition, PROBE_SPACES));
}

void probe_list_parse(struct probe_list *list, const char *text)
{
	struct strings lines = {};
	char **line;

	strings_split(&lines, text, "\n");
	vec_for_each(line, &lines) {
		const char *colon = strchr(*line, ':');
		struct listed_probe probe = { .type = **line };

		if (!colon)
			continue;
		probe.name = xstrndup(colon + 1, strcspn(colon + 1, " "));
		probe.form = probe_with_name(*line, "");
		vec_push(list, probe);
	}
	strings_free(&lines);
}

/* Adds nothing to @list if the kernel does not have @file. */
void probe_list_read(struct probe_list *list, const char *file)
{
	struct buf text __autobuf = {};

	instance_read(top_instance(), file, &text);
	probe_list_parse(list, buf_text(&text));
}

/* Returns NULL if @list has no probe called @name. */
const char *probe_list_find_form(const struct probe_list *list,
				 const char *name)
{
	const struct listed_probe *probe;

	vec_for_each(probe, list)
		if (streq(probe->name, name))
			return probe->form;
	return NULL;
}

void probe_list_free(struct probe_list *list)
{
	struct listed_probe *probe;

	vec_for_each(probe, list) {
		free(probe->name);
		free(probe->form);
	}
	free(list->items);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "model/task_names.h"

static struct ringtap_task *find_slot(const struct task_names *names, s32 tid)
{
	size_t at = (u64)tid * 0x9e3779b97f4a7c15ull >> 32 &
		    (names->nr_slots - 1);

	while (names->slots[at].tid && names->slots[at].tid != tid)
		at = (at + 1) & (names->nr_slots - 1);
	return &names->slots[at];
}

static void grow(struct task_names *names)
{
	struct task_names old = *names;
	size_t i;

	names->nr_slots = old.nr_slots ? 2 * old.nr_slots : 256;
	names->slots = xzalloc(names->nr_slots * sizeof(*names->slots));
	for (i = 0; i < old.nr_slots; i++)
		if (old.slots[i].tid)
			*find_slot(names, old.slots[i].tid) = old.slots[i];
	free(old.slots);
}

void task_names_set(struct task_names *names, s32 tid, const char *comm)
{
	struct ringtap_task *slot;
	char *newline;

	/*
	 * Skip blank names: libtraceevent stops parsing saved_cmdlines at a
	 * line without a name.
	 */
	if (tid <= 0 || !comm[strspn(comm, " \t\n\v\f\r")])
		return;
	if (2 * names->count >= names->nr_slots)
		grow(names);

	slot = find_slot(names, tid);
	names->count += !slot->tid;
	slot->tid = tid;
	snprintf(slot->comm, sizeof(slot->comm), "%s", comm);
	while ((newline = strchr(slot->comm, '\n')))
		*newline = '?';
}

const char *task_names_find(const struct task_names *names, s32 tid)
{
	const struct ringtap_task *slot = names->count ? find_slot(names, tid) :
							 NULL;

	return slot && slot->tid ? slot->comm : NULL;
}

void task_names_add_all(struct task_names *names, const struct task_names *more)
{
	size_t i;

	for (i = 0; i < more->nr_slots; i++)
		task_names_set(names, more->slots[i].tid, more->slots[i].comm);
}

/* Adds the names in @cmdlines, which is the text of a saved_cmdlines file. */
void task_names_parse(struct task_names *names, const char *cmdlines)
{
	struct strings lines = {};
	char **line, *name;

	strings_split(&lines, cmdlines, "\n");
	vec_for_each(line, &lines) {
		long tid = strtol(*line, &name, 10);

		if (*name == ' ' && !streq(name + 1, "<...>"))
			task_names_set(names, (s32)tid, name + 1);
	}
	strings_free(&lines);
}

void task_names_print(const struct task_names *names, struct buf *cmdlines)
{
	size_t i;

	buf_resize(cmdlines, 0);
	for (i = 0; i < names->nr_slots; i++)
		if (names->slots[i].tid)
			buf_printf(cmdlines, "%d %s\n", names->slots[i].tid,
				   names->slots[i].comm);
}

void task_names_free(struct task_names *names)
{
	free(names->slots);
	*names = (struct task_names){};
}

// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "analysis/common/task_choice.h"
#include "uapi/ringtap.h"
#include "util/log.h"
#include "util/units.h"

static void add_pattern(struct task_choice *choice, const char *text)
{
	struct task_pattern pattern = { xstrdup(text), -1 };
	u64 id;

	if (parse_number(text, 0, INT_MAX, &id))
		pattern.id = (s32)id;
	choice->has_names |= pattern.id < 0;
	vec_push(&choice->patterns, pattern);
}

/* A name may have commas and slashes, so only ids form a list, and only some paths count. */
int task_choice_add(struct task_choice *choice, const char *text)
{
	bool is_list = isdigit((u8)*text) && !text[strspn(text, "0123456789,")];
	struct strings list = {};
	char **item;

	if (*text == '/' || starts_with(text, "./") || starts_with(text, "../"))
		text = strrchr(text, '/') + 1;
	if (!*text)
		return fail("the argument of --task is empty");
	strings_split(&list, text, is_list ? "," : "");
	vec_for_each(item, &list)
		add_pattern(choice, *item);
	strings_free(&list);
	return 0;
}

/* The kernel keeps only the first 15 bytes of a name. The table shows NAME-TID. */
static bool has_name(const char *text, const char *comm, s32 tid)
{
	char label[RINGTAP_COMM_SIZE + sizeof("-2147483647")];

	snprintf(label, sizeof(label), "%s-%d", comm, tid);
	return !strncmp(text, comm, RINGTAP_COMM_SIZE - 1) ||
	       streq(text, label);
}

bool task_choice_match(struct task_choice *choice, const char *comm, s32 tid,
		       s32 tgid)
{
	bool is_chosen = !choice->patterns.count;
	struct task_pattern *pattern;

	vec_for_each(pattern, &choice->patterns)
		if (pattern->id < 0 ? has_name(pattern->text, comm, tid) :
				      pattern->id == tid || pattern->id == tgid)
			is_chosen = pattern->is_found = true;
	return is_chosen;
}

/* Returns true if it has warned. */
bool task_choice_warn_of_absent(const struct task_choice *choice)
{
	const struct task_pattern *pattern;
	bool has_warned = false;

	vec_for_each(pattern, &choice->patterns) {
		if (pattern->is_found)
			continue;
		warning("--task %s selects no task in the trace",
			pattern->text);
		has_warned = true;
	}
	return has_warned;
}

void task_choice_free(struct task_choice *choice)
{
	struct task_pattern *pattern;

	vec_for_each(pattern, &choice->patterns)
		free(pattern->text);
	free(choice->patterns.items);
}

// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>

#include "ftrace/function_list.h"
#include "ftrace/functions.h"
#include "ftrace/instance.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

/* Each line is "ADDRESS NAME" or "ADDRESS NAME [MODULE]". */
#define LIST_FILE "available_filter_functions_addrs"

bool function_list_is_supported(void)
{
	return instance_has(top_instance(), LIST_FILE);
}

/*
 * Lists the modules in @owners, and those that are still loading in @loading too.
 * One that is being unloaded is left out, so its next load counts as new.
 */
static void list_owners(struct strings *owners, struct strings *loading)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	char **line;

	strings_add(owners, "");
	read_file_at(AT_FDCWD, "/proc/modules", &text);
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines) {
		char *name __autofree = xstrndup(*line, strcspn(*line, " "));

		if (strstr(*line, " Loading "))
			strings_add(loading, name);
		if (!strstr(*line, " Unloading "))
			strings_add(owners, name);
	}
	strings_free(&lines);
}

/* Returns whether any of @patterns matches, and marks those that do in @used. */
static bool match(const struct strings *patterns, const char *name, bool *used)
{
	bool found = false;
	size_t i;

	for (i = 0; i < patterns->count; i++)
		if (!fnmatch(patterns->items[i], name, 0))
			found = used[i] = true;
	return found;
}

static int read_functions(struct function_list *list,
			  const struct ftrace_config *config,
			  const struct strings *owners,
			  bool *has_unused_pattern)
{
	size_t nr_shown = config->functions.count,
	       nr_patterns = nr_shown + config->hidden_functions.count;
	bool *used __autofree = xzalloc(nr_patterns + 1);
	struct buf text __autobuf = {};
	char *line, *rest;

	if (tracefs_read(LIST_FILE, &text))
		return -1;
	for (rest = text.data; (line = strsep(&rest, "\n"));) {
		u64 address = strtoull(strsep(&line, " "), NULL, 16);
		const char *name = strsep(&line, " "), *owner;
		bool is_shown, is_hidden;

		if (!name || starts_with(name, INVALID_FUNCTION))
			continue;
		is_shown = !nr_shown || match(&config->functions, name, used);
		is_hidden = match(&config->hidden_functions, name,
				  used + nr_shown);
		if (line)
			strsep(&line, "[");
		owner = strsep(&line, "]") ?: "";
		if (!strings_have(owners, owner))
			continue;
		if (!strings_have(&list->owners, owner))
			strings_add(&list->owners, owner);
		if (is_shown && !is_hidden)
			vec_push(&list->addresses, address);
	}
	*has_unused_pattern = memchr(used, false, nr_patterns);
	return 0;
}

/*
 * Replaces @list->addresses with the functions that were not in the kernel at
 * the last call; at first, that is all of them. The patterns must be globs. Sets
 * *@has_unused_pattern if one of them matches no function at all.
 */
int function_list_update(struct function_list *list,
			 const struct ftrace_config *config,
			 bool *has_unused_pattern)
{
	struct strings owners = {}, loading = {}, added = {},
		       known = list->owners;
	char **owner;
	int err = 0;

	list_owners(&owners, &loading);
	list->owners = (struct strings){};
	vec_for_each(owner, &owners) {
		bool is_known = strings_have(&known, *owner);

		if (!is_known)
			strings_add(&added, *owner);
		/* ftrace may not list the functions of a loading module yet. */
		if (is_known || !strings_have(&loading, *owner))
			strings_add(&list->owners, *owner);
	}

	list->addresses.count = 0;
	if (added.count)
		err = read_functions(list, config, &added, has_unused_pattern);
	strings_free(&owners);
	strings_free(&loading);
	strings_free(&added);
	strings_free(&known);
	return err;
}

void function_list_free(struct function_list *list)
{
	free(list->addresses.items);
	strings_free(&list->owners);
	*list = (struct function_list){};
}

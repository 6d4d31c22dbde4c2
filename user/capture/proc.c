// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>

#include "capture/proc.h"
#include "util/io.h"

/*
 * The columns of /proc/PID/stat, counted from the column after the task's name.
 */
enum {
	STAT_STATE = 0,
	STAT_PPID = 1,
	STAT_PRIORITY = 15,
	STAT_CPU = 36,
};

/*
 * The task's name is in parentheses, and may contain any character, even ')'.
 */
static bool parse_stat(const char *text, struct ringtap_task *task)
{
	const char *name = strchr(text, '('), *end = strrchr(text, ')');
	struct strings columns = {};
	bool ok;

	if (!name || !end || end < name)
		return false;
	task->tid = (s32)strtol(text, NULL, 10);
	snprintf(task->comm, sizeof(task->comm), "%.*s", (int)(end - name - 1),
		 name + 1);

	strings_split(&columns, end + 1, " ");
	ok = columns.count > STAT_CPU;
	if (ok) {
		task->state = (u8)*columns.items[STAT_STATE];
		task->ppid = (s32)strtol(columns.items[STAT_PPID], NULL, 10);
		task->prio = (s32)strtol(columns.items[STAT_PRIORITY], NULL,
					 10) +
			     RINGTAP_PRIORITY_OFFSET;
		task->cpu = strtoul(columns.items[STAT_CPU], NULL, 10);
	}
	strings_free(&columns);
	return ok;
}

void proc_list_tasks(struct task_list *tasks)
{
	struct buf stat __autobuf = {};
	glob_t found = {};
	size_t i;

	glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &found);
	for (i = 0; i < found.gl_pathc; i++) {
		char *path __autofree = xasprintf("%s/stat", found.gl_pathv[i]);
		struct ringtap_task task = {
			.tgid = (s32)strtol(path + strlen("/proc/"), NULL, 10)
		};

		if (!read_file_at(AT_FDCWD, path, &stat) &&
		    parse_stat(buf_text(&stat), &task))
			vec_push(tasks, task);
	}
	globfree(&found);
}

/*
 * After its header, each line of /proc/partitions has four words: the major
 * number, the minor number, the size and the name.
 */
void proc_add_disks(struct buf *state)
{
	struct buf table __autobuf = {};
	struct strings words = {};
	size_t i;

	if (read_file_at(AT_FDCWD, "/proc/partitions", &table))
		return;
	strings_split(&words, buf_text(&table), " \n");
	for (i = 4; i + 3 < words.count; i += 4) {
		struct disk disk = { .dev = strtoul(words.items[i], NULL, 10)
						    << KERNEL_MINOR_BITS |
					    strtoul(words.items[i + 1], NULL,
						    10) };

		snprintf(disk.name, sizeof(disk.name), "%s",
			 words.items[i + 3]);
		state_add_disk(state, &disk);
	}
	strings_free(&words);
}

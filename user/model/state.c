// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "model/state.h"

/* The name is the last item on its line, so a newline in it becomes '?'. */
static void add_name(struct buf *state, const char *name, size_t size)
{
	for (; size && *name; size--, name++)
		buf_add(state, *name == '\n' ? "?" : name, 1);
	buf_puts(state, "\n");
}

void state_add_task(struct buf *state, const struct ringtap_task *task)
{
	buf_printf(state, "task %d %d %d %d %u %c ", task->tid, task->tgid,
		   task->ppid, task->prio, task->cpu, (char)task->state);
	add_name(state, task->comm, sizeof(task->comm));
}

void state_add_disk(struct buf *state, const struct disk *disk)
{
	buf_printf(state, "disk %u ", disk->dev);
	add_name(state, disk->name, sizeof(disk->name));
}

bool state_parse_task(const char *line, struct ringtap_task *task)
{
	char *at;

	if (!starts_with(line, "task "))
		return false;
	task->tid = (s32)strtol(line + strlen("task "), &at, 10);
	task->tgid = (s32)strtol(at, &at, 10);
	task->ppid = (s32)strtol(at, &at, 10);
	task->prio = (s32)strtol(at, &at, 10);
	task->cpu = strtoul(at, &at, 10);
	if (at[0] != ' ' || !at[1] || at[2] != ' ')
		return false;
	task->state = (u8)at[1];
	snprintf(task->comm, sizeof(task->comm), "%s", at + 3);
	return true;
}

bool state_parse_disk(const char *line, struct disk *disk)
{
	char *at;

	if (!starts_with(line, "disk "))
		return false;
	disk->dev = strtoul(line + strlen("disk "), &at, 10);
	if (*at != ' ')
		return false;
	snprintf(disk->name, sizeof(disk->name), "%s", at + 1);
	return true;
}

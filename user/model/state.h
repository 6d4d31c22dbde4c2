/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tasks and disks that existed when a trace began, for CTF's state dump.
 * They are stored in the text TEXT_STATE, which Documentation/formats.rst
 * describes.
 */
#ifndef RINGTAP_MODEL_STATE_H
#define RINGTAP_MODEL_STATE_H

#include "util/buf.h"

/* The state of a task for which only the ids and the name are known. */
#define TASK_STATE_UNKNOWN '?'

struct task_list {
	struct ringtap_task *items;
	size_t count;
};

/* The low bits of &disk.dev that hold the minor number. */
#define KERNEL_MINOR_BITS 20

struct disk {
	/*
	 * The device number in the kernel's encoding, which block events use.
	 */
	u32 dev;
	char name[32];
};

void state_add_task(struct buf *state, const struct ringtap_task *task);
void state_add_disk(struct buf *state, const struct disk *disk);
bool state_parse_task(const char *line, struct ringtap_task *task);
bool state_parse_disk(const char *line, struct disk *disk);

#endif /* RINGTAP_MODEL_STATE_H */

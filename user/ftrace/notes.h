/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A note is a piece of ringtap's own data in an instance's ring buffer. It is
 * written as a raw marker, because the module copies plain markers into other
 * recordings.
 */
#ifndef RINGTAP_FTRACE_NOTES_H
#define RINGTAP_FTRACE_NOTES_H

#include "ftrace/instance.h"

/**
 * struct instance_note - a note that was read back from the ring buffer
 * @tid: the writer's thread id, in the initial pid namespace
 * @data: the data that was passed to note_write()
 * @size: the size of @data, including the ring buffer's padding
 */
struct instance_note {
	u32 tid;
	const void *data;
	size_t size;
};

int note_write(const struct instance *instance, const void *data, size_t size);
void notes_consume(const struct instance *instance,
		   void (*take)(const struct instance_note *note,
				void *context),
		   void *context);

#endif /* RINGTAP_FTRACE_NOTES_H */

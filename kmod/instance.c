// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gets an ftrace instance and its ring buffer, using only exported functions.
 */
#include <linux/string.h>

#include "compat/events.h"
#include "instance.h"

/*
 * Returns the event's file or an ERR_PTR(). The caller must release the file
 * with trace_put_event_file().
 */
struct trace_event_file *
ringtap_instance_get_event(const struct ringtap_instance *instance,
			   const char *system, const char *name)
{
	return trace_get_event_file(instance->name[0] ? instance->name : NULL,
				    system, name);
}

int ringtap_instance_get(struct ringtap_instance *instance, const char *name)
{
	struct trace_event_file *file;

	strscpy(instance->name, name, sizeof(instance->name));

	/*
	 * A reference on any event file pins the instance. Use a built-in
	 * event, because a module's event would also pin that module.
	 */
	file = ringtap_instance_get_event(instance, "sched",
					  "sched_process_exit");
	if (IS_ERR(file))
		return PTR_ERR(file);
	instance->exit_file = file;
	return 0;
}

void ringtap_instance_put(struct ringtap_instance *instance)
{
	trace_put_event_file(instance->exit_file);
}

/**
 * ringtap_instance_buffer() - get the instance's current ring buffer
 * @instance: the instance
 *
 * A snapshot swaps the current buffer with the snapshot buffer, so call this
 * before each use. Both buffers live as long as the instance, and use its
 * clock.
 *
 * Context: any.
 * Return: the buffer, which is never NULL.
 */
struct trace_buffer *
ringtap_instance_buffer(const struct ringtap_instance *instance)
{
	/*
	 * Use a dummy file. If the real file has a filter or a trigger, the
	 * call below could return one of ftrace's temporary buffers instead.
	 */
	struct trace_event_file plain = { .tr = instance->exit_file->tr };
	struct trace_buffer *buffer;

	/*
	 * The size is too large for any record, so the reservation fails. The
	 * call still sets @buffer, and has no other effect.
	 */
	compat_reserve(&buffer, &plain, INT_MAX);
	return buffer;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Reaches an ftrace instance and its ring buffer through exported calls. */
#include <linux/string.h>

#include "compat/events.h"
#include "instance.h"

/* Returns an ERR_PTR(), or a file for trace_put_event_file(). */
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

	/* A built-in event, since a module's would pin that module too. */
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
 * ringtap_instance_buffer() - the ring buffer that the instance writes to now
 * @instance: the instance
 *
 * A snapshot swaps the buffer with a spare one, so ask before each use. Both
 * live as long as the instance, and share its clock.
 *
 * Context: any.
 * Return: the buffer, which is never NULL.
 */
struct trace_buffer *
ringtap_instance_buffer(const struct ringtap_instance *instance)
{
	/* The real file may have a filter or trigger, which redirects the call. */
	struct trace_event_file plain = { .tr = instance->exit_file->tr };
	struct trace_buffer *buffer;

	/* No record is this long: the call names the buffer and does no more. */
	compat_reserve(&buffer, &plain, INT_MAX);
	return buffer;
}

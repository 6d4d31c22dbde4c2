// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the table of events that the ring lane records, with their plans. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/events.h"
#include "event_table.h"

/*
 * Remembers @file if its event belongs to a module. No reference is kept, as
 * that would block module unload. The pointer stays valid because
 * ringtap_event_table_remove_module() erases it before ftrace frees the file.
 */
static int track_module_event(struct ringtap_event_table *table,
			      struct trace_event_file *file, u16 type)
{
	const struct trace_event_call *call = file->event_call;

	if (call->event.type != type)
		return -ESTALE;
	if (!compat_is_module_event(call))
		return 0;
	return xa_err(xa_store(&table->module_files, type, file, GFP_KERNEL));
}

/*
 * The caller must hold the monitor's module_lock, so that the event's module is
 * not unloaded during the call. On success, the table owns @plan.
 */
int ringtap_event_table_add(struct ringtap_event_table *table,
			    const struct ringtap_instance *instance,
			    const struct ringtap_event *event,
			    struct ringtap_plan *plan)
{
	struct ringtap_plan **slot = &table->selection->plans[event->type];
	struct trace_event_file *file = NULL;
	int err = 0;

	/*
	 * The tracers' events, in the "ftrace" system, cannot be looked up.
	 * They are never removed, so they need no tracking.
	 */
	if (strcmp(event->system, "ftrace"))
		file = ringtap_instance_get_event(instance, event->system,
						  event->name);
	if (IS_ERR(file))
		return -ENOENT;

	down_write(&table->lock);
	if (*slot)
		err = -EEXIST;
	else if (file)
		err = track_module_event(table, file, event->type);
	if (!err)
		*slot = plan;
	up_write(&table->lock);

	if (file)
		trace_put_event_file(file);
	return err;
}

/*
 * Prepares for triggers on an event of the direct lane. When its last trigger is
 * removed, ftrace may write the event to the ring too, if its probe is running
 * at that moment. Such a record is a duplicate. A trigger also makes ftrace
 * clear the ring when the event's module is unloaded, so that must be tracked.
 * The caller must hold the monitor's module_lock.
 */
int ringtap_event_table_skip(struct ringtap_event_table *table,
			     struct trace_event_file *file)
{
	u16 type = file->event_call->event.type;
	int err;

	down_write(&table->lock);
	err = track_module_event(table, file, type);
	if (!err)
		table->selection->is_skipped[type] = true;
	up_write(&table->lock);
	return err;
}

/* Returns true if the table has any event of @mod. */
bool ringtap_event_table_has_module(struct ringtap_event_table *table,
				    const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_trace_events; i++)
		if (xa_load(&table->module_files,
			    mod->trace_events[i]->event.type))
			return true;
	return false;
}

/*
 * Removes the events of @mod and frees their plans. If @keep_buffer is true,
 * the events are also marked as never enabled, so that ftrace does not clear
 * the instance's ring buffer when it removes them. The caller may ask for that
 * only if no record of these events is left in the instance.
 */
void ringtap_event_table_remove_module(struct ringtap_event_table *table,
				       const struct module *mod,
				       bool keep_buffer)
{
	unsigned int i;

	down_write(&table->lock);
	for (i = 0; i < mod->num_trace_events; i++) {
		u16 type = mod->trace_events[i]->event.type;
		struct trace_event_file *file = xa_erase(&table->module_files,
							 type);

		if (!file)
			continue;
		if (keep_buffer)
			clear_bit(EVENT_FILE_FL_WAS_ENABLED_BIT, &file->flags);
		kfree(table->selection->plans[type]);
		table->selection->plans[type] = NULL;
		table->selection->is_skipped[type] = false;
	}
	up_write(&table->lock);
}

/*
 * The recorder has a main thread, a reader per CPU and a few output threads. It has
 * them for each instance, and records up to 32 instances at a time.
 */
static unsigned int max_own_threads(void)
{
	return 32 * (nr_cpu_ids + 8);
}

/* Marks @tid as a thread of the recorder, for RINGTAP_EVENT_HIDE_OWN. */
int ringtap_event_table_add_own_thread(struct ringtap_event_table *table,
				       pid_t tid)
{
	int err = 0;

	down_write(&table->lock);
	if (table->selection->nr_own_tids < max_own_threads())
		ringtap_selection_add_own(table->selection, tid);
	else
		err = -ENOSPC;
	up_write(&table->lock);
	return err;
}

int ringtap_event_table_init(struct ringtap_event_table *table)
{
	table->selection = __vmalloc(sizeof(*table->selection),
				     GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!table->selection)
		return -ENOMEM;

	table->selection->own_tids = kvcalloc(max_own_threads(), sizeof(u32),
					      GFP_KERNEL);
	if (!table->selection->own_tids) {
		vfree(table->selection);
		return -ENOMEM;
	}

	init_rwsem(&table->lock);
	xa_init(&table->module_files);
	return 0;
}

void ringtap_event_table_destroy(struct ringtap_event_table *table)
{
	size_t type;

	xa_destroy(&table->module_files);
	for (type = 0; type < RINGTAP_NR_TYPES; type++)
		kfree(table->selection->plans[type]);
	kvfree(table->selection->own_tids);
	vfree(table->selection);
}

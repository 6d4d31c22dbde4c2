/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_EVENT_TABLE_H
#define RINGTAP_EVENT_TABLE_H

#include <linux/rwsem.h>
#include <linux/xarray.h>

#include "codec/transcode.h"
#include "instance.h"

struct module;

/**
 * struct ringtap_event_table - the events that the ring lane records
 * @lock: protects @selection and changes to @module_files. A drain holds it for
 *        reading. It nests inside a stream's lock.
 * @selection: the plan of each event, and the recorder's thread ids
 * @module_files: the &struct trace_event_file of each added event that belongs
 *                to a module, indexed by ftrace event type
 */
struct ringtap_event_table {
	struct rw_semaphore lock;
	struct ringtap_selection *selection;
	struct xarray module_files;
};

int ringtap_event_table_init(struct ringtap_event_table *table);
void ringtap_event_table_destroy(struct ringtap_event_table *table);
int ringtap_event_table_add(struct ringtap_event_table *table,
			    const struct ringtap_instance *instance,
			    const struct ringtap_event *event,
			    struct ringtap_plan *plan);
int ringtap_event_table_skip(struct ringtap_event_table *table,
			     struct trace_event_file *file);
int ringtap_event_table_add_own_thread(struct ringtap_event_table *table,
				       pid_t tid);
bool ringtap_event_table_has_module(struct ringtap_event_table *table,
				    const struct module *mod);
void ringtap_event_table_remove_module(struct ringtap_event_table *table,
				       const struct module *mod,
				       bool keep_buffer);

#endif /* RINGTAP_EVENT_TABLE_H */

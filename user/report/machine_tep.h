/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent's handle for one machine of a trace. A handle has one table of
 * symbols and of strings, and a plugin serves only one format of each name.
 */
#ifndef RINGTAP_REPORT_MACHINE_TEP_H
#define RINGTAP_REPORT_MACHINE_TEP_H

#include "model/trace.h"

/**
 * struct machine_tep - a handle, and what it was given
 * @machine: see &event.machine
 * @tep: the handle
 * @plugins: its plugins
 * @is_added: for each class id, whether @tep was given the class's format
 */
struct machine_tep {
	const struct trace *machine;
	struct tep_handle *tep;
	struct tep_plugin_list *plugins;
	bool is_added[RINGTAP_EXTENDED_ID];
};

struct machine_tep *machine_tep_open(const struct trace *machine,
				     bool is_foreign, bool nanoseconds);
struct tep_event *machine_tep_format(struct machine_tep *handle,
				     const struct event_class *class);
void machine_tep_close(struct machine_tep *handle);

#endif /* RINGTAP_REPORT_MACHINE_TEP_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parses the probe definitions in kprobe_events, uprobe_events and
 * dynamic_events.
 *
 * tracefs_dynevent_get_all() cannot replace this. In libtracefs 1.6 to 1.8.1 it
 * returns uprobes as kprobes too, and omits fprobes. It also groups its result
 * by type, and kprobe_counts.c needs the kernel's order.
 */
#ifndef RINGTAP_FTRACE_PROBE_LIST_H
#define RINGTAP_FTRACE_PROBE_LIST_H

#include "util/mem.h"

/* These characters separate the words of a definition. */
#define PROBE_SPACES " \t"

/**
 * struct listed_probe - a probe's definition, as the kernel prints it
 * @type: the first letter, such as 'p' for a probe or 'r' for a return probe
 * @name: "group/name"
 * @form: the definition without the name, for comparing two probes
 */
struct listed_probe {
	char type;
	char *name;
	char *form;
};

struct probe_list {
	struct listed_probe *items;
	size_t count;
};

const char *probe_find_place(const char *definition);
char *probe_with_name(const char *definition, const char *name);
void probe_list_parse(struct probe_list *list, const char *text);
void probe_list_read(struct probe_list *list, const char *file);
const char *probe_list_find_form(const struct probe_list *list,
				 const char *name);
void probe_list_free(struct probe_list *list);

#define __autolist __attribute__((cleanup(probe_list_free)))

#endif /* RINGTAP_FTRACE_PROBE_LIST_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols of each machine in a trace; see &trace_instance.machine. */
#ifndef RINGTAP_REPORT_MACHINE_SYMBOLS_H
#define RINGTAP_REPORT_MACHINE_SYMBOLS_H

#include "analysis/common/kernel_symbols.h"
#include "model/user_symbols.h"

struct machine_symbols {
	struct kernel_symbols kernel;
	struct user_symbols *user;
};

/* A zeroed struct is an empty list. */
struct machine_symbols_list {
	struct machine_symbols **items;
	size_t count;
};

struct machine_symbols *machine_symbols_find(struct machine_symbols_list *list,
					     const struct trace *machine);
bool field_is_user_stack(const struct event_class *class,
			 const struct field *field);
const char *machine_symbols_name(struct machine_symbols *symbols,
				 const struct event *event,
				 const struct field *field, u64 address,
				 bool is_return);
void machine_symbols_free(struct machine_symbols_list *list);

#endif /* RINGTAP_REPORT_MACHINE_SYMBOLS_H */

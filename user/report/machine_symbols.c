// SPDX-License-Identifier: GPL-2.0-only
#include "report/machine_symbols.h"

/* Adds @machine to @list if it is not there yet. It must outlive @list. */
struct machine_symbols *machine_symbols_find(struct machine_symbols_list *list,
					     const struct trace *machine)
{
	struct machine_symbols **known, *symbols;

	vec_for_each(known, list)
		if ((*known)->kernel.trace == machine)
			return *known;
	symbols = xzalloc(sizeof(*symbols));
	kernel_symbols_use(&symbols->kernel, machine);
	symbols->user = user_symbols_open(machine);
	vec_push(list, symbols);
	return symbols;
}

bool field_is_user_stack(const struct event_class *class,
			 const struct field *field)
{
	return field->form != FIELD_INTEGER && !field_is_text(field) &&
	       event_class_is(class, "ftrace", "user_stack");
}

/*
 * Returns the name of @address, or NULL. It is from @field, which holds addresses of
 * kernel code or a user stack. @is_return is true for the later frames of a stack.
 */
const char *machine_symbols_name(struct machine_symbols *symbols,
				 const struct event *event,
				 const struct field *field, u64 address,
				 bool is_return)
{
	if (field->is_address)
		return kernel_symbols_at(&symbols->kernel, address,
					 event->ticks);
	return user_symbols_find(symbols->user, event_tid(event), event->ticks,
				 address - is_return);
}

void machine_symbols_free(struct machine_symbols_list *list)
{
	struct machine_symbols **symbols;

	vec_for_each(symbols, list) {
		kernel_symbols_free(&(*symbols)->kernel);
		user_symbols_close((*symbols)->user);
		free(*symbols);
	}
	free(list->items);
}

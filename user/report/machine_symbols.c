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

/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the addresses of the functions that -l and -n select. */
#ifndef RINGTAP_FTRACE_FUNCTION_LIST_H
#define RINGTAP_FTRACE_FUNCTION_LIST_H

#include "ftrace/config.h"

/**
 * struct function_list - functions that the direct lane is to hook
 * @addresses: the functions that the last function_list_update() has found
 * @owners: the modules whose functions were listed; "" stands for the kernel
 */
struct function_list {
	VEC(u64) addresses;
	struct strings owners;
};

bool function_list_is_supported(void);
int function_list_update(struct function_list *list,
			 const struct ftrace_config *config,
			 bool *has_unused_pattern);
void function_list_free(struct function_list *list);

#endif /* RINGTAP_FTRACE_FUNCTION_LIST_H */

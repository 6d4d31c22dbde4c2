/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_FUNCTION_H
#define RINGTAP_DIRECT_FUNCTION_H

#include <linux/types.h>

struct ringtap_direct;
struct ringtap_direct_source;

extern const struct ringtap_direct_source ringtap_function_source;

int ringtap_function_add_pattern(struct ringtap_direct *direct, char *pattern,
				 bool hide);
int ringtap_function_start(struct ringtap_direct *direct);
void ringtap_function_stop(struct ringtap_direct *direct);
void ringtap_function_free(struct ringtap_direct *direct);

#endif /* RINGTAP_DIRECT_FUNCTION_H */

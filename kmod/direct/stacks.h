/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the kernel stack and the user stack that follow an event. */
#ifndef RINGTAP_DIRECT_STACKS_H
#define RINGTAP_DIRECT_STACKS_H

#include "event.h"

extern const struct ringtap_direct_source ringtap_kernel_stack_source;
extern const struct ringtap_direct_source ringtap_user_stack_source;

size_t ringtap_save_kernel_stack(void *record);
size_t ringtap_save_user_stack(void *record);

#endif /* RINGTAP_DIRECT_STACKS_H */

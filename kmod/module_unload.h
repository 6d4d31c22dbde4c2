/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MODULE_UNLOAD_H
#define RINGTAP_MODULE_UNLOAD_H

#include "ring.h"

void ringtap_handle_module_unload(struct ringtap_ring *ring,
				  const struct module *mod, bool may_wait);

#endif /* RINGTAP_MODULE_UNLOAD_H */

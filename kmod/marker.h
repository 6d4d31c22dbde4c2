/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MARKER_H
#define RINGTAP_MARKER_H

#include <linux/types.h>
#include <linux/trace.h>

#include "instance.h"

/**
 * struct ringtap_markers - copies markers into a recording's instance
 * @export: ftrace's hook
 * @instance: where they go; NULL if not registered
 */
struct ringtap_markers {
	struct trace_export export;
	const struct ringtap_instance *instance;
};

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance);
void ringtap_markers_unregister(struct ringtap_markers *markers);

#endif /* RINGTAP_MARKER_H */

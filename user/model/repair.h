/* SPDX-License-Identifier: GPL-2.0-only */
/* What `ringtap repair` passes to the repair function of a format. */
#ifndef RINGTAP_MODEL_REPAIR_H
#define RINGTAP_MODEL_REPAIR_H

#include "model/trace.h"

/**
 * struct repair_job - one run of `ringtap repair`
 * @add_symbols: Gives @trace the symbols of the running kernel. Returns false
 *               if the trace is from another boot, so they would be wrong.
 * @nr_changes: the format adds the number of changes that it made
 * @ends_early: the format sets this if the last events of a trace are missing
 */
struct repair_job {
	bool (*add_symbols)(struct trace *trace);
	unsigned int nr_changes;
	bool ends_early;
};

#endif /* RINGTAP_MODEL_REPAIR_H */

// SPDX-License-Identifier: GPL-2.0-only
#include "model/time_options.h"

static void apply_to_clock(const struct time_options *options,
			   struct trace_clock *clock)
{
	if (options->no_date || options->is_raw)
		clock->show_date = false;
	if (options->is_raw) {
		clock->frequency = 0;
	} else if (options->frequency) {
		clock->frequency = options->frequency;
		clock->is_rate_given = true;
	}
	clock->offset = (s64)((u64)clock->offset + options->offset);
}

void time_options_apply(const struct time_options *options, struct trace *trace)
{
	struct trace_instance *instance;

	apply_to_clock(options, &trace->clock);
	vec_for_each(instance, &trace->instances)
		apply_to_clock(options, &instance->clock);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Shows where each task spent its time, as `trace-cmd report --profile` does. */
#ifndef RINGTAP_PROFILE_PROFILE_H
#define RINGTAP_PROFILE_PROFILE_H

#include "profile/hook.h"
#include "report/selection.h"

/* The options -H, -G and --by-comm. */
struct profile_options {
	struct hook_list hooks;
	bool has_global_interrupts;
	bool by_comm;
};

int profile_events(const struct trace *trace, struct event_reader *reader,
		   struct selector *selector,
		   const struct profile_options *options, struct buf *out);

#endif /* RINGTAP_PROFILE_PROFILE_H */

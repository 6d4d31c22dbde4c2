/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives events the names and values that Trace Compass and lttng-analyses
 * expect. From a tracer other than LTTng, they expect the names that LTTng used
 * before 2.6.
 */
#ifndef RINGTAP_FORMAT_CTF_LTTNG_H
#define RINGTAP_FORMAT_CTF_LTTNG_H

#include "schema/schema.h"

void lttng_rename(struct event_class *class);
char *ctf_event_name(const struct schema *schema,
		     const struct event_class *class);

#endif /* RINGTAP_FORMAT_CTF_LTTNG_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The ring lane's events, grouped by why they cannot use the direct lane. */
#ifndef RINGTAP_RECORD_RING_CAUSES_H
#define RINGTAP_RECORD_RING_CAUSES_H

#include "util/buf.h"

/**
 * struct ring_cause - one reason for using the ring lane
 * @text: the reason, worded to follow "as" in a sentence; not owned
 * @fix: advice for the user, or NULL; not owned
 * @events: the affected events, each as "system:event" or "the NAME tracer"
 */
struct ring_cause {
	const char *text;
	const char *fix;
	struct strings events;
};

struct ring_causes {
	struct ring_cause *items;
	size_t count;
};

struct ring_cause ring_cause_of_refusal(int refusal);
void ring_causes_add(struct ring_causes *causes, struct ring_cause cause,
		     char *event);
char *ring_cause_describe(const struct ring_cause *cause, size_t max_names);
bool ring_causes_have(const struct ring_causes *causes, const char *event);
void ring_causes_print(const struct ring_causes *causes);
void ring_causes_free(struct ring_causes *causes);

#endif /* RINGTAP_RECORD_RING_CAUSES_H */

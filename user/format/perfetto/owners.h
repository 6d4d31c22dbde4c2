/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Perfetto has one set of tracks for a machine. If two instances drew the same
 * kind of event on them, their slices would end or enclose each other's. So one
 * instance owns the tracks until it has no more events, and then another can go on.
 */
#ifndef RINGTAP_FORMAT_PERFETTO_OWNERS_H
#define RINGTAP_FORMAT_PERFETTO_OWNERS_H

#include "model/event_reader.h"

/**
 * struct owners - who draws one kind of event; zero the struct at first
 * @current: the instance that draws it now
 * @is_refused: for each instance, whether an event of it was not drawn; NULL before
 *              the first event
 */
struct owners {
	u32 current;
	bool *is_refused;
};

bool owners_allow(struct owners *owners, const struct event_reader *reader,
		  const struct event *event);
void owners_free(struct owners *owners);

#endif /* RINGTAP_FORMAT_PERFETTO_OWNERS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides what each event becomes. Documentation/perfetto.rst has the list. */
#ifndef RINGTAP_FORMAT_PERFETTO_EVENTS_H
#define RINGTAP_FORMAT_PERFETTO_EVENTS_H

#include "format/perfetto/machine.h"
#include "model/event_reader.h"

struct machine_events;

/* Use the result only for the events of one machine. */
struct machine_events *events_open(struct event_reader *reader);
void events_add(struct machine_events *events, const struct place *place);
void events_close(struct machine_events *events);

#endif /* RINGTAP_FORMAT_PERFETTO_EVENTS_H */

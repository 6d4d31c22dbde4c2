/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the payload for the events of one class, and the columns of it. */
#ifndef RINGTAP_FORMAT_PERFETTO_LAYOUT_H
#define RINGTAP_FORMAT_PERFETTO_LAYOUT_H

#include "format/perfetto/columns.h"

/**
 * struct layout - one way to write the events of a class
 * @payload: the field of Event for a payload that Perfetto knows, or NULL
 * @class: the class
 * @name: without @payload, the name of the event in the output
 * @columns: the fields of the payload
 */
struct layout {
	const ProtobufCFieldDescriptor *payload;
	const struct event_class *class;
	char *name;
	VEC(struct column) columns;
};

/* These return false if the class lacks a field that the payload needs. */
bool layout_known(struct layout *layout, const struct event_class *class,
		  const char *payload);
bool layout_call(struct layout *layout, const struct event_class *class,
		 const char *payload);
bool layout_vector(struct layout *layout, const struct event_class *class,
		   const char *payload);

void layout_whole(struct layout *layout, const struct event_class *class,
		  bool has_instances);
bool layout_rest(struct layout *layout, const struct layout *known);
void layout_free(struct layout *layout);

#endif /* RINGTAP_FORMAT_PERFETTO_LAYOUT_H */

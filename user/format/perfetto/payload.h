/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Encodes events by a layout. A trace brings its own classes, so an encoder makes
 * its protobuf-c descriptors at run time.
 */
#ifndef RINGTAP_FORMAT_PERFETTO_PAYLOAD_H
#define RINGTAP_FORMAT_PERFETTO_PAYLOAD_H

#include "format/perfetto/layout.h"

struct payload_encoder;

/* The encoder takes over @layout. Use it only for the events of one machine. */
struct payload_encoder *payload_open(struct layout *layout);
/* Returns a value for each column. The caller may change them. */
union column_value *payload_read(struct payload_encoder *encoder,
				 const struct place *place);
/* Returns true if all values that were read are 0 or empty. */
bool payload_is_blank(const struct payload_encoder *encoder);
/* Adds an event with the values that were read. */
void payload_write(struct payload_encoder *encoder, const struct place *place);
void payload_close(struct payload_encoder *encoder);

static inline void payload_copy(struct payload_encoder *encoder,
				const struct place *place)
{
	payload_read(encoder, place);
	payload_write(encoder, place);
}

#endif /* RINGTAP_FORMAT_PERFETTO_PAYLOAD_H */

/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SCHEMA_CLASS_H
#define RINGTAP_SCHEMA_CLASS_H

#include "codec/plan.h"
#include "schema/field.h"
#include "util/buf.h"

/* Bits of &ringtap_plan.tags. */
#define TAG_NEEDS_SYMBOLS (1u << 0)

/**
 * struct event_class - one kind of event
 * @system: as in tracefs
 * @name: as in tracefs
 * @format: the text of its format file, with @plan->id as the ID
 * @type: ftrace's id in the records that come in
 * @context: RINGTAP_CONTEXT_* bits that its events carry before the payload
 * @fields: its payload
 * @plan: encodes the payload, and run backwards, decodes it
 */
struct event_class {
	char *system;
	char *name;
	struct buf format;
	u16 type;
	u32 context;
	VEC(struct field) fields;
	struct ringtap_plan *plan;
};

struct event_class *event_class_parse(const char *system, const char *format,
				      unsigned int long_size);
bool event_class_set_ops(struct event_class *class,
			 const struct ringtap_op *ops, size_t count);
void event_class_set_id(struct event_class *class, u16 id);
bool event_class_same_format(const struct event_class *a,
			     const struct event_class *b);
void event_class_free(struct event_class *class);

#endif /* RINGTAP_SCHEMA_CLASS_H */

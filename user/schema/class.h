/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SCHEMA_CLASS_H
#define RINGTAP_SCHEMA_CLASS_H

#include "codec/plan.h"
#include "schema/field.h"
#include "util/buf.h"

/* Bits of &ringtap_plan.tags. */
#define TAG_NEEDS_SYMBOLS (1u << 0)
/* Tells how a task came to be. */
#define TAG_ANCESTRY (1u << 1)
/* The entry of one system call, which has its name. */
#define TAG_NAMED_CALL (1u << 2)
/* From trace_printk(): the event has the address of a format, and its arguments. */
#define TAG_MESSAGE (1u << 3)

/**
 * struct event_class - one kind of event
 * @system: as in tracefs
 * @name: as in tracefs
 * @ctf_name: the name that &ctf_style.rename gave it, or NULL
 * @format: the text of its format file, with @plan->id as the ID
 * @type: ftrace's id in the records that come in
 * @context: RINGTAP_CONTEXT_* bits that its events carry before the payload
 * @fields: its payload
 * @plan: encodes the payload, and run backwards, decodes it
 * @has_stored_plan: @plan's steps come from a stored trace, and stay as they are
 */
struct event_class {
	char *system;
	char *name;
	char *ctf_name;
	struct buf format;
	u16 type;
	u32 context;
	VEC(struct field) fields;
	struct ringtap_plan *plan;
	bool has_stored_plan;
};

struct event_class *event_class_parse(const char *system, const char *format,
				      unsigned int long_size);
bool event_class_set_ops(struct event_class *class,
			 const struct ringtap_op *ops, size_t count);
void event_class_update_plan(struct event_class *class);
const char *event_class_print_format(const struct event_class *class);
struct field *event_class_find_field(const struct event_class *class,
				     const char *name);
void event_class_set_id(struct event_class *class, u16 id);
bool event_class_same_format(const struct event_class *a,
			     const struct event_class *b);
void event_class_free(struct event_class *class);

static inline bool event_class_is(const struct event_class *class,
				  const char *system, const char *name)
{
	return streq(class->name, name) && streq(class->system, system);
}

#endif /* RINGTAP_SCHEMA_CLASS_H */

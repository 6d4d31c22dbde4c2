/* SPDX-License-Identifier: GPL-2.0-only */
/* An event class: the format, fields and plan of one kind of event. */
#ifndef RINGTAP_SCHEMA_CLASS_H
#define RINGTAP_SCHEMA_CLASS_H

#include "codec/plan.h"
#include "schema/field.h"
#include "util/buf.h"

/* Bits of &ringtap_plan.tags. */
#define TAG_NEEDS_SYMBOLS (1u << 0)
/* The event reports the creation of a task. */
#define TAG_NEW_TASK (1u << 1)
/*
 * The event is the entry to one specific system call: syscalls:sys_enter_NAME.
 */
#define TAG_NAMED_CALL (1u << 2)
/*
 * The event is from trace_printk(). It has the address of a format string and
 * the arguments, instead of the formatted text.
 */
#define TAG_MESSAGE (1u << 3)

/**
 * struct event_class - one kind of event
 * @system: the name of its system in tracefs
 * @name: its name in tracefs
 * @ctf_name: the name that &ctf_style.rename gave it, or NULL
 * @format: the text of its format file, with @plan->id as the ID
 * @type: the id that ftrace puts in its records; may differ from @plan->id
 * @long_size: sizeof(long) in the kernel that it is from
 * @context: RINGTAP_CONTEXT_* bits for the items that precede the payload
 * @fields: the fields of its payload
 * @plan: encodes the payload, and decodes it when run backwards
 * @has_stored_plan: @plan's steps come from a stored trace, and must not change
 */
struct event_class {
	char *system;
	char *name;
	char *ctf_name;
	struct buf format;
	u16 type;
	u32 long_size;
	u32 context;
	VEC(struct field) fields;
	struct ringtap_plan *plan;
	bool has_stored_plan;
};

struct event_class *event_class_parse(const char *system, const char *format,
				      unsigned int long_size);
struct event_class *event_class_copy(const struct event_class *old);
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

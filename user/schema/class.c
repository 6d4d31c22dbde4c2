// SPDX-License-Identifier: GPL-2.0-only
/* Derives an event's fields and plan from its format file. */
#include <stdint.h>

#include "schema/class.h"
#include "schema/format_check.h"
#include "schema/labels.h"
#include "schema/usage.h"

#define ID_LABEL "\nID: "
#define PRINT_LABEL "\nprint fmt:"

static void clear_fields(struct event_class *class)
{
	struct field *field;

	vec_for_each(field, &class->fields)
		field_free(field);
	free(class->fields.items);
	memset(&class->fields, 0, sizeof(class->fields));
}

/*
 * Makes @caller a sequence. The record's `size` field has the number of
 * addresses, which can differ from the array length in the format.
 */
static void describe_stack(struct field *caller,
			   const struct tep_format_field *size,
			   unsigned int long_size)
{
	caller->form = FIELD_SEQUENCE;
	caller->width = long_size;
	caller->op = (struct ringtap_op){ RINGTAP_OP_COUNTED_ARRAY,
					  caller->op.offset, long_size,
					  size->offset };
}

static bool add_field(struct event_class *class,
		      const struct tep_format_field *source,
		      const struct print_format *print, unsigned int long_size)
{
	unsigned int usage = print_format_usage(print, source->name);
	bool is_ftrace_event = streq(class->system, "ftrace");
	const struct tep_format_field *size;
	struct field field;

	/*
	 * Skip the usual common fields, because the CTF event context has them.
	 */
	if (starts_with(source->name, "common_") &&
	    (source->offset < RECORD_HEAD_SIZE ||
	     streq(source->name, "common_padding")))
		return true;
	if (!field_describe(&field, source, usage, long_size))
		return false;

	if (is_ftrace_event && streq(source->name, "caller")) {
		field.is_hex = true;
		/*
		 * Only kernel_stack has addresses that kernel symbols can
		 * resolve.
		 */
		usage &= ~USED_AS_SYMBOL;
		if (streq(class->name, "kernel_stack"))
			usage |= USED_AS_SYMBOL;
		size = tep_find_field(source->event, "size");
		if (size && size->size == sizeof(u32))
			describe_stack(&field, size, long_size);
	}
	if (usage & USED_AS_SYMBOL || is_ftrace_event)
		class->plan->tags |= TAG_NEEDS_SYMBOLS;

	field.is_address = usage & USED_AS_SYMBOL && field.width == long_size &&
			   field.order == ORDER_OF_TRACE &&
			   field.op.kind != RINGTAP_OP_LOC_ARRAY;

	field.name = xstrdup(source->name);
	if (field.form == FIELD_INTEGER)
		labels_find(&field, print);
	vec_push(&class->fields, field);
	return true;
}

static bool is_tail(const struct field *field)
{
	return field->op.kind >= RINGTAP_OP_TAIL_TEXT;
}

static bool is_locator(const struct field *field)
{
	return field->op.kind == RINGTAP_OP_LOC_TEXT ||
	       field->op.kind == RINGTAP_OP_LOC_ARRAY;
}

/*
 * Removes zero-length arrays that are not the tail of the record. If another
 * field or any dynamic data follows such an array, the array only marks a
 * position and has no data.
 */
static void drop_marker_arrays(struct event_class *class)
{
	struct field *fields = class->fields.items;
	size_t kept = 0, i, j;

	for (i = 0; i < class->fields.count; i++) {
		bool is_marker = false;

		for (j = 0; is_tail(&fields[i]) && j < class->fields.count; j++)
			is_marker |= j > i || is_locator(&fields[j]);
		if (is_marker)
			field_free(&fields[i]);
		else
			fields[kept++] = fields[i];
	}
	class->fields.count = kept;
}

static size_t field_end(const struct field *field)
{
	return field->op.offset +
	       (is_locator(field) ? sizeof(u32) : field->op.size);
}

/*
 * A locator is the word that has the offset and size of a dynamic array.
 * decode_event() writes new locators, which would corrupt an overlapping field.
 */
static bool overlaps_a_locator(const struct event_class *class)
{
	const struct field *locator, *other;

	vec_for_each(locator, &class->fields) {
		if (!is_locator(locator))
			continue;
		vec_for_each(other, &class->fields)
			if (other != locator &&
			    other->op.offset < field_end(locator) &&
			    locator->op.offset < field_end(other))
				return true;
	}
	return false;
}

static bool parse_fields(struct event_class *class, unsigned int long_size)
{
	const char *text = class->format.data,
		   *print_text = strstr(text, PRINT_LABEL);
	int head_length = (int)(print_text ? (size_t)(print_text - text) :
					     strlen(text));
	/*
	 * Give libtraceevent an empty print format. Parsing the real one is
	 * slow and can fail.
	 */
	char *head __autofree = xasprintf("%.*s" PRINT_LABEL " \"\"\n",
					  head_length, text);
	const struct tep_format_field *source;
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;
	struct print_format print;
	bool ok;

	if (!tep)
		return false;
	tep_set_long_size(tep, (int)long_size);
	/*
	 * If libtraceevent cannot parse a field, it stops there and returns
	 * success. Only TEP_EVENT_FL_FAILED shows the failure.
	 */
	ok = format_head_is_safe(head) &&
	     !tep_parse_format(tep, &event, head, strlen(head),
			       class->system) &&
	     event && !(event->flags & TEP_EVENT_FL_FAILED);

	print_format_parse(&print, event_class_print_format(class));
	for (source = ok ? event->format.common_fields : NULL; ok && source;
	     source = source->next)
		ok = add_field(class, source, &print, long_size);
	for (source = ok ? event->format.fields : NULL; ok && source;
	     source = source->next)
		ok = add_field(class, source, &print, long_size);
	print_format_free(&print);
	tep_free(tep);

	drop_marker_arrays(class);
	return ok && !overlaps_a_locator(class);
}

static bool set_ops(struct event_class *class, const struct ringtap_op *ops,
		    size_t count)
{
	class->plan = xrealloc(class->plan,
			       sizeof(*class->plan) + count * sizeof(*ops));
	class->plan->nr_ops = count;
	if (count)
		memcpy(class->plan->ops, ops, count * sizeof(*ops));
	return ringtap_plan_check(class->plan);
}

/*
 * Sets the plan's steps to those of a stored trace. Returns false if the steps
 * are invalid.
 */
bool event_class_set_ops(struct event_class *class,
			 const struct ringtap_op *ops, size_t count)
{
	class->has_stored_plan = true;
	return set_ops(class, ops, count);
}

static bool is_adjacent(const struct ringtap_op *op, enum ringtap_op_kind kind,
			const struct ringtap_op *next)
{
	return op->kind == kind && op->offset + op->size == next->offset;
}

/*
 * Appends @op to @ops, or merges it with the previous steps if their bytes are
 * adjacent in the record. Returns the new number of steps.
 */
static size_t add_op(struct ringtap_op *ops, size_t count,
		     const struct ringtap_op *op)
{
	struct ringtap_op *end = ops + count;

	if (op->kind == RINGTAP_OP_COPY && count &&
	    (is_adjacent(end - 1, RINGTAP_OP_COPY, op) ||
	     (is_adjacent(end - 1, RINGTAP_OP_TASK, op) &&
	      end[-1].size + op->size <= RINGTAP_MAX_TASK_SIZE))) {
		end[-1].size += op->size;
		return count;
	}
	if (op->kind == RINGTAP_OP_PRIORITY && count >= 2 &&
	    is_adjacent(end - 1, RINGTAP_OP_COPY, op) &&
	    is_adjacent(end - 2, RINGTAP_OP_TEXT, end - 1) &&
	    end[-1].size == sizeof(u32) && end[-2].size == RINGTAP_COMM_SIZE) {
		end[-2].kind = RINGTAP_OP_TASK;
		end[-2].size = RINGTAP_MIN_TASK_SIZE;
		return count - 1;
	}
	*end = *op;
	return count + 1;
}

static bool derive_plan(struct event_class *class)
{
	struct ringtap_op *ops __autofree =
		xzalloc(class->fields.count * sizeof(*ops));
	const struct field *field;
	size_t count = 0;

	vec_for_each(field, &class->fields)
		count = add_op(ops, count, &field->op);
	return set_ops(class, ops, count);
}

/*
 * Replaces all fields with one array of raw bytes. This is the fallback for a
 * format that no plan can encode: a trace.dat still gets the complete record.
 */
static void make_opaque(struct event_class *class)
{
	const struct field raw = {
		.name = xstrdup("raw"),
		.form = FIELD_SEQUENCE,
		.op = { RINGTAP_OP_TAIL_ARRAY, RECORD_HEAD_SIZE, 1 },
		.width = 1,
		.is_hex = true,
	};

	clear_fields(class);
	vec_push(&class->fields, raw);
	derive_plan(class);
}

/* Derives the plan again. Call this after changing the fields. */
void event_class_update_plan(struct event_class *class)
{
	if (!class->has_stored_plan && !derive_plan(class))
		make_opaque(class);
}

/* Returns the text after "print fmt:", or "" if the format has none. */
const char *event_class_print_format(const struct event_class *class)
{
	const char *label = strstr(class->format.data, PRINT_LABEL);

	return label ? label + strlen(PRINT_LABEL) : "";
}

/*
 * Finds a field by the kernel's name for it. Skips fields that a style added.
 */
struct field *event_class_find_field(const struct event_class *class,
				     const char *name)
{
	struct field *field;

	vec_for_each(field, &class->fields)
		if (!field->is_added && streq(field->name, name))
			return field;
	return NULL;
}

/*
 * Returns a new class, which the caller must free with event_class_free().
 * Returns NULL, without a message, if @format does not start with a name and an
 * ID.
 */
struct event_class *event_class_parse(const char *system, const char *format,
				      unsigned int long_size)
{
	const char *id_line = strchr(format, '\n');
	struct event_class *class;
	unsigned long type;
	char *end;

	if (!starts_with(format, "name: ") || !id_line ||
	    !starts_with(id_line, ID_LABEL))
		return NULL;
	type = strtoul(id_line + strlen(ID_LABEL), &end, 10);
	if (*end != '\n' || type > UINT16_MAX)
		return NULL;

	class = xzalloc(sizeof(*class));
	class->system = xstrdup(system);
	class->name = xstrndup(format + strlen("name: "),
			       id_line - format - strlen("name: "));
	class->type = type;
	class->long_size = long_size;
	class->plan = xzalloc(sizeof(*class->plan));
	buf_puts(&class->format, format);

	if (!parse_fields(class, long_size) || !derive_plan(class))
		make_opaque(class);
	class->plan->id = type;
	if (event_class_is(class, "sched", "sched_process_fork") ||
	    event_class_is(class, "task", "task_newtask"))
		class->plan->tags |= TAG_NEW_TASK;
	if (streq(system, "syscalls") && starts_with(class->name, "sys_enter_"))
		class->plan->tags |= TAG_NAMED_CALL;
	if (event_class_is(class, "ftrace", "bprint") ||
	    event_class_is(class, "ftrace", "bputs"))
		class->plan->tags |= TAG_MESSAGE;
	return class;
}

/*
 * Returns a copy of @old that has no style, or NULL. Its plan is derived again from
 * the format, so that it matches the metadata that this version of ringtap writes.
 */
struct event_class *event_class_copy(const struct event_class *old)
{
	struct event_class *class = event_class_parse(
		old->system, old->format.data, old->long_size);

	if (class)
		class->context = old->context;
	return class;
}

static const char *after_id(const struct event_class *class)
{
	return strchr(strstr(class->format.data, ID_LABEL) + 1, '\n');
}

void event_class_set_id(struct event_class *class, u16 id)
{
	struct buf format = {};

	buf_printf(&format, "name: %s" ID_LABEL "%u%s", class->name, id,
		   after_id(class));
	buf_free(&class->format);
	class->format = format;
	class->plan->id = id;
}

bool event_class_same_format(const struct event_class *a,
			     const struct event_class *b)
{
	return streq(a->name, b->name) && streq(a->system, b->system) &&
	       streq(after_id(a), after_id(b));
}

void event_class_free(struct event_class *class)
{
	if (!class)
		return;
	clear_fields(class);
	buf_free(&class->format);
	free(class->plan);
	free(class->ctf_name);
	free(class->name);
	free(class->system);
	free(class);
}

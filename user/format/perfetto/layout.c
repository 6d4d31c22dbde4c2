// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/layout.h"

static struct column *add_column(struct layout *layout, enum column_kind kind,
				 const struct field *field, u32 number)
{
	const struct column column = { .kind = kind,
				       .field = field,
				       .name = field ? field->name : NULL,
				       .number = number };

	vec_push(&layout->columns, column);
	return &layout->columns.items[layout->columns.count - 1];
}

/* Returns the descriptor of the payload's message, or NULL if there is none. */
static const ProtobufCMessageDescriptor *start_known(
	struct layout *layout, const struct event_class *class,
	const char *payload)
{
	layout->class = class;
	layout->payload = protobuf_c_message_descriptor_get_field_by_name(
		&pf__event__descriptor, payload);
	return layout->payload ? layout->payload->descriptor : NULL;
}

/* Returns NULL unless @class has an integer field with this name. */
static const struct field *find_integer(const struct event_class *class,
					const char *name)
{
	const struct field *field = event_class_find_field(class, name);

	return field && field->form == FIELD_INTEGER ? field : NULL;
}

/* Returns false if the class has no field of the wanted name and type. */
static bool add_wanted(struct layout *layout,
		       const ProtobufCFieldDescriptor *wanted)
{
	const struct field *field = event_class_find_field(layout->class,
							   wanted->name);
	bool is_function = streq(wanted->name, "func") ||
			   streq(wanted->name, "function");
	u32 i;

	if (!field || field->is_added)
		return false;
	if (wanted->type == PROTOBUF_C_TYPE_BYTES)
		return field_is_text(field) &&
		       add_column(layout, COLUMN_TEXT, field, wanted->id);
	if (wanted->label != PROTOBUF_C_LABEL_REPEATED)
		return field->form == FIELD_INTEGER &&
		       add_column(layout,
				  is_function ? COLUMN_SYMBOL_ID :
						COLUMN_NUMBER,
				  field, wanted->id);
	if (field->form != FIELD_ARRAY)
		return false;
	for (i = 0; i < field->op.size / field->width; i++)
		add_column(layout, COLUMN_NUMBER, field, wanted->id)->index = i;
	return true;
}

/* Takes the fields of @class that have the same names as those of @payload. */
bool layout_known(struct layout *layout, const struct event_class *class,
		  const char *payload)
{
	const ProtobufCMessageDescriptor *message = start_known(layout, class,
								payload);
	const ProtobufCFieldDescriptor *wanted;

	if (!message)
		return false;
	for (wanted = message->fields;
	     wanted < message->fields + message->n_fields; wanted++)
		if (!add_wanted(layout, wanted) &&
		    wanted->label == PROTOBUF_C_LABEL_REQUIRED)
			return false;
	return true;
}

/* Makes an event such as sys_enter_read look like sys_enter or sys_exit. */
bool layout_call(struct layout *layout, const struct event_class *class,
		 const char *payload)
{
	const ProtobufCFieldDescriptor *wanted =
		start_known(layout, class, payload)->fields;
	/* Old kernels call the field "nr". */
	const struct field *number = find_integer(class, "__syscall_nr") ?:
					     find_integer(class, "nr");
	const struct field *field;

	if (!number)
		return false;
	add_column(layout, COLUMN_NUMBER, number, wanted[0].id);
	vec_for_each(field, &class->fields)
		if (field > number && field->form == FIELD_INTEGER &&
		    !field->is_added)
			add_column(layout, COLUMN_NUMBER, field, wanted[1].id);
	return true;
}

/* Makes an event such as reschedule_entry look like that of a device's handler. */
bool layout_vector(struct layout *layout, const struct event_class *class,
		   const char *payload)
{
	const ProtobufCFieldDescriptor *wanted =
		start_known(layout, class, payload)->fields;
	const struct field *vector = find_integer(class, "vector");
	struct column *second;

	if (!vector)
		return false;
	add_column(layout, COLUMN_NUMBER, vector, wanted[0].id);
	if (wanted[1].type == PROTOBUF_C_TYPE_BYTES) {
		second = add_column(layout, COLUMN_CONSTANT_TEXT, NULL,
				    wanted[1].id);
		buf_add_visible(&second->text, class->name,
				strlen(class->name) - strlen("_entry"), "");
	} else {
		/* This is IRQ_HANDLED. */
		second = add_column(layout, COLUMN_CONSTANT, NULL,
				    wanted[1].id);
		second->index = 1;
	}
	return true;
}

static struct column *add_next(struct layout *layout, enum column_kind kind,
			       const struct field *field)
{
	return add_column(layout, kind, field, layout->columns.count + 1);
}

static bool has_field(const struct layout *layout, const struct field *field)
{
	const struct column *column;

	vec_for_each(column, &layout->columns)
		if (column->field == field)
			return true;
	return false;
}

static void add_fields(struct layout *layout, const struct layout *except)
{
	const struct field *field;

	vec_for_each(field, &layout->class->fields)
		if (!field->is_added && !has_field(except, field))
			add_next(layout, column_kind_of(layout->class, field),
				 field);
}

/* Takes all fields of @class, under the kernel's names. */
void layout_whole(struct layout *layout, const struct event_class *class,
		  bool has_instances)
{
	layout->class = class;
	layout->name = xstrdup(class->name);
	add_fields(layout, &(struct layout){});
	if (class->plan->tags & TAG_MESSAGE)
		add_next(layout, COLUMN_MESSAGE, NULL)->name = "text";
	if (has_instances)
		add_next(layout, COLUMN_INSTANCE, NULL)->name =
			"ftrace_instance";
}

/* Takes the fields for which @known has no room. Returns false if there are none. */
bool layout_rest(struct layout *layout, const struct layout *known)
{
	layout->class = known->class;
	layout->name = xasprintf("%s_fields", known->class->name);
	add_fields(layout, known);
	return layout->columns.count;
}

void layout_free(struct layout *layout)
{
	struct column *column;

	vec_for_each(column, &layout->columns)
		buf_free(&column->text);
	free(layout->columns.items);
	free(layout->name);
	*layout = (struct layout){};
}

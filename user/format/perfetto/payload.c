// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/payload.h"

#define FIRST_DECLARED_NUMBER 65536
/* Perfetto ignores a declaration that has more fields. */
#define MAX_DECLARED_FIELDS 31

struct payload_message {
	ProtobufCMessage base;
	union column_value values[];
};

/**
 * struct payload_encoder - encodes the events of one layout
 * @layout: the layout
 * @message: the values of the event that was read
 * @descriptor: describes @message
 * @fields: the fields of @descriptor
 * @event_descriptor: describes an Event that can have only this payload. That is
 *                    several times as fast as trying each payload of Event.
 * @event_fields: the fields of @event_descriptor. The payload's number is 0 until
 *                it has been declared.
 */
struct payload_encoder {
	struct layout layout;
	struct payload_message *message;
	ProtobufCMessageDescriptor descriptor;
	ProtobufCFieldDescriptor *fields;
	ProtobufCMessageDescriptor event_descriptor;
	ProtobufCFieldDescriptor event_fields[3];
};

static ProtobufCMessageDescriptor describe(
	const ProtobufCFieldDescriptor *fields, size_t count)
{
	return (ProtobufCMessageDescriptor){
		.magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
		.n_fields = count,
		.fields = fields,
	};
}

/* All integer types that ringtap uses have the same encoding as uint64. */
static void describe_payload(struct payload_encoder *encoder)
{
	size_t count = encoder->layout.columns.count, i;

	encoder->fields = xzalloc((count + 1) * sizeof(*encoder->fields));
	for (i = 0; i < count; i++) {
		const struct column *column = &encoder->layout.columns.items[i];

		encoder->fields[i] = (ProtobufCFieldDescriptor){
			.id = column->number,
			.label = PROTOBUF_C_LABEL_REQUIRED,
			.type = column_is_text(column) ? PROTOBUF_C_TYPE_BYTES :
							 PROTOBUF_C_TYPE_UINT64,
			.offset = offsetof(struct payload_message, values) +
				  i * sizeof(union column_value),
		};
	}
	encoder->descriptor = describe(encoder->fields, count);
	encoder->message = xzalloc(sizeof(*encoder->message) +
				   count * sizeof(union column_value));
	encoder->message->base.descriptor = &encoder->descriptor;
}

struct payload_encoder *payload_open(struct layout *layout)
{
	struct payload_encoder *encoder = xzalloc(sizeof(*encoder));
	ProtobufCFieldDescriptor *fields = encoder->event_fields;

	encoder->layout = *layout;
	*layout = (struct layout){};
	describe_payload(encoder);
	fields[0] = pf__event__descriptor.fields[0];
	fields[1] = pf__event__descriptor.fields[1];
	/* All payloads are in one union, so any of them has the right offset. */
	fields[2] = (ProtobufCFieldDescriptor){
		.id = encoder->layout.payload ? encoder->layout.payload->id : 0,
		.label = PROTOBUF_C_LABEL_REQUIRED,
		.type = PROTOBUF_C_TYPE_MESSAGE,
		.offset = offsetof(Pf__Event, print),
	};
	encoder->event_descriptor = describe(fields,
					     ARRAY_SIZE(encoder->event_fields));
	return encoder;
}

union column_value *payload_read(struct payload_encoder *encoder,
				 const struct place *place)
{
	union column_value *value = encoder->message->values;
	struct column *column;

	vec_for_each(column, &encoder->layout.columns)
		*value++ = column_read(column, place);
	return encoder->message->values;
}

bool payload_is_blank(const struct payload_encoder *encoder)
{
	const union column_value *value = encoder->message->values;
	const struct column *column;

	vec_for_each(column, &encoder->layout.columns) {
		if (column_is_text(column) ? value->text.len : value->number)
			return false;
		value++;
	}
	return true;
}

static Pf__Declaration__Field__Type type_of(const struct column *column)
{
	if (column_is_text(column))
		return PF__DECLARATION__FIELD__TYPE__TEXT;
	return column->field->is_signed ?
		       PF__DECLARATION__FIELD__TYPE__SIGNED :
		       PF__DECLARATION__FIELD__TYPE__UNSIGNED;
}

static char *visible_copy(const char *name)
{
	return visible_name(name, strlen(name));
}

/* Adds the names and types of the payload to the trace. Returns its number. */
static u32 declare(const struct layout *layout, const struct place *place)
{
	Pf__Declaration__Field fields[MAX_DECLARED_FIELDS];
	Pf__Declaration__Field *list[MAX_DECLARED_FIELDS];
	Pf__Declaration__Payload payload = PF__DECLARATION__PAYLOAD__INIT;
	Pf__Declaration declaration = PF__DECLARATION__INIT;
	Pf__Bundle part = PF__BUNDLE__INIT;
	size_t i;

	for (i = 0; i < layout->columns.count; i++) {
		const struct column *column = &layout->columns.items[i];

		list[i] = &fields[i];
		pf__declaration__field__init(list[i]);
		fields[i].name = visible_copy(column->name);
		fields[i].number = (s32)column->number;
		fields[i].type = type_of(column);
	}
	payload.name = visible_copy(layout->name);
	payload.n_fields = layout->columns.count;
	payload.fields = list;
	declaration.number =
		(s32)(FIRST_DECLARED_NUMBER + place->machine->nr_declared++);
	declaration.payload = &payload;
	declaration.system = visible_copy(layout->class->system);
	part.declaration = &declaration;
	machine_add_to_bundle(place->machine, place->cpu, &part);
	/* It must be in the file before another CPU's bundle uses it. */
	machine_end_bundle(place->machine, place->cpu);

	for (i = 0; i < layout->columns.count; i++)
		free(fields[i].name);
	free(payload.name);
	free(declaration.system);
	return declaration.number;
}

static void name_field(Pf__NamedFields__Field *field,
		       const struct column *column, union column_value value)
{
	pf__named_fields__field__init(field);
	field->name = visible_copy(column->name);
	if (column_is_text(column)) {
		field->has_text = true;
		field->text = value.text;
	} else if (column->field->is_signed) {
		field->has_signed_number = true;
		field->signed_number = (s64)value.number;
	} else {
		field->has_unsigned_number = true;
		field->unsigned_number = value.number;
	}
}

/* This form is for an event that has too many fields for a declaration. */
static void write_with_names(const struct payload_encoder *encoder,
			     const struct place *place)
{
	size_t count = encoder->layout.columns.count, i;
	Pf__NamedFields__Field *fields __autofree =
		xzalloc(count * sizeof(*fields));
	Pf__NamedFields__Field **list __autofree =
		xzalloc(count * sizeof(Pf__NamedFields__Field *));
	char *name __autofree = visible_copy(encoder->layout.name);
	Pf__NamedFields payload = PF__NAMED_FIELDS__INIT;
	Pf__Event event = PF__EVENT__INIT;

	for (i = 0; i < count; i++) {
		list[i] = &fields[i];
		name_field(list[i], &encoder->layout.columns.items[i],
			   encoder->message->values[i]);
	}
	payload.name = name;
	payload.n_fields = count;
	payload.fields = list;
	event.payload_case = PF__EVENT__PAYLOAD_NAMED_FIELDS;
	event.named_fields = &payload;
	machine_add_event(place, &event);
	for (i = 0; i < count; i++)
		free(fields[i].name);
}

void payload_write(struct payload_encoder *encoder, const struct place *place)
{
	Pf__Event event = { .base = { &encoder->event_descriptor },
			    .print = (Pf__Print *)encoder->message };
	u32 *number = &encoder->event_fields[2].id;

	if (unlikely(!*number)) {
		if (encoder->layout.columns.count > MAX_DECLARED_FIELDS) {
			write_with_names(encoder, place);
			return;
		}
		*number = declare(&encoder->layout, place);
	}
	machine_add_event(place, &event);
}

void payload_close(struct payload_encoder *encoder)
{
	if (!encoder)
		return;
	layout_free(&encoder->layout);
	free(encoder->message);
	free(encoder->fields);
	free(encoder);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/columns.h"
#include "model/moves.h"
#include "model/swap.h"
#include "schema/tep_guard.h"

/* Returns the kind of column that shows all of @field. */
enum column_kind column_kind_of(const struct event_class *class,
				const struct field *field)
{
	if (field->is_address || field_is_user_stack(class, field))
		return COLUMN_NAMES;
	if (field->form == FIELD_INTEGER)
		return COLUMN_NUMBER;
	return field_is_text(field) ? COLUMN_TEXT : COLUMN_LIST;
}

static u64 read_element(const struct event *event, const struct field *field,
			size_t index)
{
	const char *data;

	if ((index + 1) * field->width > event_field_data(event, field, &data))
		return 0;
	return field_load(field, data + index * field->width);
}

static u64 read_number(const struct column *column, const struct place *place)
{
	const struct event *event = place->event;
	u64 value;

	if (column->kind == COLUMN_CONSTANT)
		return column->index;
	value = read_element(event, column->field, column->index);
	if (column->kind == COLUMN_NUMBER)
		return value;
	return machine_symbol_id(
		place->machine,
		moves_resolve(&event->machine->texts[TEXT_MOVES], value,
			      column->field->width, event->ticks));
}

static void add_text(struct buf *out, const char *text, size_t size)
{
	size_t plain = 0;

	while (plain < size && text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	buf_add(out, text, plain);
	if (plain < size && text[plain])
		buf_add_visible(out, text + plain,
				strnlen(text + plain, size - plain), "\n\t");
}

static void add_list(struct buf *out, const struct field *field,
		     const char *data, size_t size)
{
	size_t at;

	for (at = 0; at + field->width <= size; at += field->width) {
		u64 value = field_load(field, data + at);

		if (at)
			buf_puts(out, " ");
		if (field->is_signed)
			buf_printf(out, "%lld", (s64)value);
		else if (!field->is_hex)
			buf_add_number(out, value);
		else if (field->width == 1)
			buf_add_hex(out, (const u8 *)data + at, 1);
		else
			buf_printf(out, "%#llx", value);
	}
}

/* An address of all zeros or all ones ends a stack that does not fill its array. */
static void add_names(struct column *column, const struct place *place,
		      const char *data, size_t size)
{
	size_t width = column->field->width, at;

	for (at = 0; at + width <= size; at += width) {
		u64 address = load_number(data + at, width);
		const char *name;

		if (at && (!address || sign_extend(address, width) == -1))
			break;
		if (at)
			buf_puts(&column->text, " <- ");
		name = machine_symbols_name(place->machine->symbols,
					    place->event, column->field,
					    address, at);
		if (name)
			add_text(&column->text, name, strlen(name));
		else
			buf_printf(&column->text, "%#llx", address);
	}
}

static const char *text_without_field(const struct column *column,
				      const struct place *place)
{
	const struct event *event = place->event;

	if (column->kind == COLUMN_MESSAGE) {
		tep_guard_install(NULL, NULL);
		return kernel_symbols_message(&place->machine->symbols->kernel,
					      event);
	}
	return event->instance ?
		       event->trace->instances.items[event->instance - 1].name :
		       "";
}

static void read_text(struct column *column, const struct place *place)
{
	struct buf *out = &column->text;
	const char *data;
	size_t size;

	buf_resize(out, 0);
	if (!column->field) {
		data = text_without_field(column, place);
		add_text(out, data, strlen(data));
		return;
	}
	size = event_field_data(place->event, column->field, &data);
	if (column->kind == COLUMN_TEXT)
		add_text(out, data, size);
	else if (column->kind == COLUMN_LIST)
		add_list(out, column->field, data, size);
	else
		add_names(column, place, data, size);
}

/* A text is valid until the next call for the same column. */
union column_value column_read(struct column *column, const struct place *place)
{
	if (!column_is_text(column))
		return (union column_value){ read_number(column, place) };
	if (column->kind != COLUMN_CONSTANT_TEXT)
		read_text(column, place);
	return (union column_value){ .text = bytes_of(&column->text) };
}

// SPDX-License-Identifier: GPL-2.0-only
/* Derives the fields of a record from those of a CTF event, and describes them. */
#include <ctype.h>
#include <limits.h>

#include "format/babeltrace/layout.h"

#define MAX_TABLE_ENTRIES 256

static const char common_fields[] =
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n";

/*
 * Returns the label of a mapping that is a single value, and sets *@value.
 * Returns NULL for any other mapping, and for a negative value, which
 * libtraceevent does not match.
 */
static const char *read_mapping(const bt_field_class *class, u64 index,
				u64 *value)
{
	const bt_field_class_enumeration_mapping *mapping;
	bool is_single;

	if (class_is(class, BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION)) {
		const bt_field_class_enumeration_signed_mapping *entry =
			bt_field_class_enumeration_signed_borrow_mapping_by_index_const(
				class, index);
		const bt_integer_range_set_signed *set =
			bt_field_class_enumeration_signed_mapping_borrow_ranges_const(
				entry);
		const bt_integer_range_signed *range =
			bt_integer_range_set_signed_borrow_range_by_index_const(
				set, 0);

		mapping =
			bt_field_class_enumeration_signed_mapping_as_mapping_const(
				entry);
		*value = bt_integer_range_signed_get_lower(range);
		is_single =
			*value ==
				(u64)bt_integer_range_signed_get_upper(range) &&
			bt_integer_range_set_get_range_count(
				bt_integer_range_set_signed_as_range_set_const(
					set)) == 1;
	} else {
		const bt_field_class_enumeration_unsigned_mapping *entry =
			bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(
				class, index);
		const bt_integer_range_set_unsigned *set =
			bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(
				entry);
		const bt_integer_range_unsigned *range =
			bt_integer_range_set_unsigned_borrow_range_by_index_const(
				set, 0);

		mapping =
			bt_field_class_enumeration_unsigned_mapping_as_mapping_const(
				entry);
		*value = bt_integer_range_unsigned_get_lower(range);
		is_single =
			*value == bt_integer_range_unsigned_get_upper(range) &&
			bt_integer_range_set_get_range_count(
				bt_integer_range_set_unsigned_as_range_set_const(
					set)) == 1;
	}
	return is_single && (s64)*value >= 0 ?
		       bt_field_class_enumeration_mapping_get_label(mapping) :
		       NULL;
}

static bool is_plain_label(const char *label)
{
	while (isprint((u8)*label) && !strchr("\"\\%", *label))
		label++;
	return !*label;
}

/* Prints the entries for __print_symbolic(). Returns false if some do not fit it. */
static bool print_table(struct buf *out, const bt_field_class *class)
{
	u64 count = bt_field_class_enumeration_get_mapping_count(class), i;

	for (i = 0; i < count; i++) {
		u64 value;
		const char *label = read_mapping(class, i, &value);

		if (!label || !is_plain_label(label))
			return false;
		buf_printf(out, ", { %llu, \"%s\" }", value, label);
	}
	return count && count <= MAX_TABLE_ENTRIES;
}

static void describe_number(struct slot *slot, const bt_field_class *class)
{
	slot->number_type = bt_field_class_get_type(class);
	for (slot->width = 1; slot->width * CHAR_BIT < class_bits(class);)
		slot->width *= 2;
	slot->is_signed = class_is(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
	slot->is_hex =
		class_is(class, BT_FIELD_CLASS_TYPE_INTEGER) &&
		bt_field_class_integer_get_preferred_display_base(class) ==
			BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL;
}

static void describe_array(struct slot *slot)
{
	const bt_field_class *element =
		bt_field_class_array_borrow_element_field_class_const(
			slot->class);

	if (!class_bits(element) ||
	    class_is(element, BT_FIELD_CLASS_TYPE_ENUMERATION))
		return;
	describe_number(slot, element);
	if (class_is(slot->class, BT_FIELD_CLASS_TYPE_STATIC_ARRAY))
		slot->count = min_u64(
			bt_field_class_array_static_get_length(slot->class),
			MAX_MADE_RECORD);
	slot->kind = slot->count ? SLOT_ARRAY : SLOT_SEQUENCE;
}

static void add_leaf(struct slots *slots, struct slot slot)
{
	struct buf table __autobuf = {};
	bool has_labels = class_is(slot.class, BT_FIELD_CLASS_TYPE_ENUMERATION);

	slot.name = xstrdup(slot.name);
	slot.kind = SLOT_VALUE_TEXT;
	slot.width = 1;
	if (class_bits(slot.class)) {
		slot.kind = SLOT_INTEGER;
		describe_number(&slot, slot.class);
	} else if (class_is(slot.class, BT_FIELD_CLASS_TYPE_STRING)) {
		slot.kind = SLOT_STRING;
	} else if (class_is_blob(slot.class)) {
		slot.kind = SLOT_BLOB;
	} else if (class_is(slot.class, BT_FIELD_CLASS_TYPE_ARRAY)) {
		describe_array(&slot);
	}
	slot.has_table = has_labels && print_table(&table, slot.class);
	vec_push(slots, slot);

	if (has_labels && !slot.has_table) {
		slot.name = xasprintf("%s_label", slot.name);
		slot.kind = SLOT_LABELS;
		vec_push(slots, slot);
	}
}

/* Adds the members of the structure @outer. Member b of a is named a_b. */
static void add_members(struct slots *slots, const struct slot *outer)
{
	u32 i;

	for (i = 0; i < bt_field_class_structure_get_member_count(outer->class);
	     i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(
				outer->class, i);
		char *name __autofree = xasprintf(
			"%s%s%s", outer->name, outer->depth ? "_" : "",
			bt_field_class_structure_member_get_name(member));
		struct slot slot = *outer;

		slot.name = name;
		slot.class =
			bt_field_class_structure_member_borrow_field_class_const(
				member);
		slot.path[slot.depth++] = i;
		if (class_is(slot.class, BT_FIELD_CLASS_TYPE_STRUCTURE) &&
		    slot.depth < MAX_NESTING)
			add_members(slots, &slot);
		else
			add_leaf(slots, slot);
	}
}

/* Lists every field that the events of @class have, as the metadata names it. */
void slots_from_class(struct slots *slots, const bt_event_class *class)
{
	const bt_stream_class *stream =
		bt_event_class_borrow_stream_class_const(class);
	const bt_field_class *scopes[NR_SCOPES] = {
		bt_event_class_borrow_payload_field_class_const(class),
		bt_event_class_borrow_specific_context_field_class_const(class),
		bt_stream_class_borrow_event_common_context_field_class_const(
			stream),
		bt_stream_class_borrow_packet_context_field_class_const(stream),
	};
	enum scope scope;

	for (scope = 0; scope < NR_SCOPES; scope++)
		if (scopes[scope])
			add_members(slots,
				    &(struct slot){ .name = "",
						    .class = scopes[scope],
						    .scope = scope });
}

/* Returns NULL if there is no such slot. */
struct slot *slots_find(const struct slots *slots, const char *name)
{
	struct slot *slot;

	vec_for_each(slot, slots)
		if (streq(slot->name, name))
			return slot;
	return NULL;
}

/* Removes @slot from @slots, and returns it. */
struct slot slots_take(struct slots *slots, struct slot *slot)
{
	struct slot taken = *slot;

	slots->count--;
	memmove(slot, slot + 1,
		(slots->items + slots->count - slot) * sizeof(*slot));
	return taken;
}

static u32 slot_size(const struct slot *slot)
{
	return slot_is_located(slot) ? (u32)sizeof(u32) :
				       slot->width * (slot->count ?: 1);
}

/* Returns an identifier that @layout does not have yet. The caller frees it. */
static char *unique_name(const struct layout *layout, const char *wanted)
{
	char *base __autofree =
		xasprintf("%s%s",
			  !*wanted || isdigit((u8)*wanted) ||
					  starts_with(wanted, "common_") ?
				  "_" :
				  "",
			  wanted);
	unsigned int number = 1;
	char *name;

	make_identifier(base);
	name = xstrdup(base);
	while (slots_find(&layout->slots, name)) {
		free(name);
		name = xasprintf("%s_%u", base, ++number);
	}
	return name;
}

/* Appends @slot to the record, aligned as a compiler would. It frees the name. */
void layout_add(struct layout *layout, struct slot slot)
{
	char *wanted __autofree = slot.name;

	slot.name = unique_name(layout, wanted);
	slot.offset = round_up(layout->size, slot_is_located(&slot) ?
						     sizeof(u32) :
						     slot.width);
	layout->size = (u64)slot.offset + slot_size(&slot);
	vec_push(&layout->slots, slot);
}

static const char *integer_conversion(const struct slot *slot)
{
	static const char *const decimal[] = { "%hhd", "%hd", "%d", "%lld" };

	if (slot->is_hex)
		return slot->width == sizeof(u64) ? "0x%llx" : "0x%x";
	if (slot->is_signed)
		return decimal[__builtin_ctz(slot->width)];
	return slot->width == sizeof(u64) ? "%llu" : "%u";
}

/* Prints the expression for the value of @slot, and returns its conversion. */
static const char *print_value(struct buf *out, const struct slot *slot,
			       bool is_argument)
{
	const char *name = slot->name;

	if (slot->kind >= SLOT_STRING) {
		buf_printf(out, "__get_str(%s)", name);
	} else if (slot_is_located(slot)) {
		buf_printf(
			out,
			"__print_array(__get_dynamic_array(%s), __get_dynamic_array_len(%s) / %u, %u)",
			name, name, slot->width, slot->width);
	} else if (slot->kind == SLOT_ARRAY) {
		buf_printf(out, "__print_array(REC->%s, %u, %u)", name,
			   slot->count, slot->width);
	} else if (slot->has_table) {
		buf_printf(out, "__print_symbolic(REC->%s", name);
		print_table(out, slot->class);
		buf_puts(out, ")");
	} else {
		buf_printf(out, "REC->%s", name);
		if (!is_argument)
			return integer_conversion(slot);
		return slot->width == sizeof(u64) ? "0x%08llx" : "0x%08x";
	}
	return "%s";
}

/*
 * Makes a print format that shows the slots from @first to before @end. The
 * arguments of a system call have a style of their own.
 */
void layout_print_fields(struct layout *layout, size_t first, size_t end,
			 bool are_arguments)
{
	struct buf values __autobuf = {};
	size_t i;

	buf_puts(&layout->print, "\"");
	for (i = first; i < end; i++) {
		const struct slot *slot = &layout->slots.items[i];

		if (i > first)
			buf_puts(&layout->print, are_arguments ? ", " : " ");
		buf_puts(&values, ", ");
		buf_printf(&layout->print, "%s%s%s", slot->name,
			   are_arguments ? ": " : "=",
			   print_value(&values, slot, are_arguments));
	}
	buf_printf(&layout->print, "\"%s", buf_text(&values));
}

static void declare(struct buf *out, const struct slot *slot)
{
	bool is_text = slot->kind >= SLOT_STRING ||
		       slot->kind == SLOT_CHARACTERS || slot->kind == SLOT_RWBS;

	buf_printf(out, "\tfield:%s",
		   slot_is_located(slot) ? "__data_loc " : "");
	if (is_text)
		buf_puts(out, "char");
	else
		buf_printf(out, "%c%u", slot->is_signed ? 's' : 'u',
			   slot->width * CHAR_BIT);
	buf_printf(out, "%s %s", slot_is_located(slot) ? "[]" : "", slot->name);
	if (slot->count)
		buf_printf(out, "[%u]", slot->count);
	buf_printf(out, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", slot->offset,
		   slot_size(slot), slot->is_signed && !is_text);
}

/* Prints the part of an ftrace format file that follows the name and the ID. */
void layout_print_format(const struct layout *layout, struct buf *format)
{
	const struct slot *slot;

	buf_printf(format, "format:\n%s\n", common_fields);
	vec_for_each(slot, &layout->slots)
		declare(format, slot);
	buf_printf(format, "\nprint fmt: %s\n", buf_text(&layout->print));
}

void layout_clear(struct layout *layout)
{
	struct slot *slot;

	vec_for_each(slot, &layout->slots)
		free(slot->name);
	free(layout->slots.items);
	free(layout->system);
	free(layout->name);
	buf_free(&layout->print);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Derives a field's CTF type and its plan step from its line in a format file.
 */
#include <ctype.h>
#include <stdint.h>

#include "schema/field.h"
#include "schema/usage.h"

/* The C type of a field, or of its elements. */
struct element_type {
	char name[64];
	bool is_pointer;
	/* The array length; 0 if there is none, or if it is an expression. */
	unsigned long count;
};

static void parse_type(struct element_type *type, const char *text)
{
	static const char *const qualifiers[] = {
		"__data_loc ", "__rel_loc ", "const ", "volatile ",
		"unsigned ",   "signed ",    "__",
	};
	const char *bracket = strchr(text, '[');
	size_t i;
	char *end;

	*type = (struct element_type){
		.is_pointer = strchr(text, '*') &&
			      (!bracket || strchr(text, '*') < bracket)
	};
	for (i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (starts_with(text, qualifiers[i]))
			text += strlen(qualifiers[i]);
	snprintf(type->name, sizeof(type->name), "%.*s",
		 (int)strcspn(text, "["), text);

	if (bracket && isdigit((u8)bracket[1])) {
		type->count = strtoul(bracket + 1, &end, 0);
		if (!streq(end, "]"))
			type->count = 0;
	}
}

/* Returns the size of @type in bytes, or 0 if the type is unknown. */
static unsigned int type_width(const struct element_type *type,
			       unsigned int long_size)
{
	static const struct {
		const char *names;
		unsigned int width;
	} known[] = {
		{ ",char,bool,u8,s8,uint8_t,int8_t,u_char,", 1 },
		{ ",short,u16,s16,uint16_t,int16_t,le16,be16,", 2 },
		{ ",int,unsigned,u32,s32,uint32_t,int32_t,le32,be32,pid_t,",
		  4 },
		{ ",long long,u64,s64,uint64_t,int64_t,le64,be64,", 8 },
		{ ",long,size_t,cpumask_t,", 0 },
	};
	char *key __autofree = xasprintf(",%s,", type->name);
	size_t i;

	if (type->is_pointer)
		return long_size;
	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (strstr(known[i].names, key))
			return known[i].width ?: long_size;
	return 0;
}

static bool is_integer_width(unsigned long width)
{
	return width == 1 || width == 2 || width == 4 || width == 8;
}

/*
 * Returns the size of one element of an array of @size bytes. If the declared
 * type disagrees with @size, this trusts @size.
 */
static unsigned int fixed_array_width(const struct element_type *type,
				      unsigned int size, unsigned int long_size)
{
	unsigned int width = type_width(type, long_size);

	if (width && size % width == 0)
		return width;
	if (type->count && size % type->count == 0 &&
	    is_integer_width(size / type->count))
		return size / type->count;
	return 1;
}

static void describe_array(struct field *field,
			   const struct tep_format_field *source,
			   const struct element_type *type, unsigned int usage)
{
	bool is_char = streq(type->name, "char") && !type->is_pointer &&
		       !strstr(source->type, "unsigned");
	bool is_text = field->width == 1 && usage & USED_AS_TEXT;

	if (is_text && !(usage & USED_AS_BYTES)) {
		field->form = FIELD_STRING;
		return;
	}
	field->is_characters = is_text || (is_char && !(usage & USED_AS_BYTES));
	if (field->width == 1 && (is_char || !field->is_signed)) {
		field->is_signed = false;
		field->is_hex = !field->is_characters;
	}
}

static enum field_order type_order(const struct element_type *type)
{
	if (type->is_pointer || !type->name[0] || !type->name[1] ||
	    !isdigit((u8)type->name[2]))
		return ORDER_OF_TRACE;
	if (starts_with(type->name, "be"))
		return ORDER_BIG;
	return starts_with(type->name, "le") ? ORDER_LITTLE : ORDER_OF_TRACE;
}

/*
 * Fills in @field, except for its name. Returns false if no plan step can
 * encode the field.
 */
bool field_describe(struct field *field, const struct tep_format_field *source,
		    unsigned int usage, unsigned int long_size)
{
	bool is_relative = starts_with(source->type, "__rel_loc");
	bool is_located = is_relative ||
			  starts_with(source->type, "__data_loc");
	struct ringtap_op *op = &field->op;
	struct element_type type;

	if (source->offset < RECORD_HEAD_SIZE || source->size < 0 ||
	    source->size > UINT16_MAX - source->offset ||
	    (is_located && source->size != sizeof(u32)))
		return false;

	parse_type(&type, source->type);
	*field = (struct field){
		.op = { RINGTAP_OP_COPY, source->offset, source->size },
		.order = type_order(&type),
		.is_signed = source->flags & TEP_FIELD_IS_SIGNED &&
			     !type.is_pointer,
		.is_hex = type.is_pointer || usage & USED_AS_HEX,
	};

	if (is_located || !source->size) {
		field->form = FIELD_SEQUENCE;
		field->width = type_width(&type, long_size) ?: 1;
		field->is_hex |= streq(type.name, "long") ||
				 streq(type.name, "cpumask_t");
		describe_array(field, source, &type, usage);
		op->size = field->width;
		op->base = is_relative ? op->offset + sizeof(u32) : 0;
		if (field->form == FIELD_STRING)
			op->kind = is_located ? RINGTAP_OP_LOC_TEXT :
						RINGTAP_OP_TAIL_TEXT;
		else
			op->kind = is_located ? RINGTAP_OP_LOC_ARRAY :
						RINGTAP_OP_TAIL_ARRAY;
	} else if (strchr(source->type, '[') ||
		   !is_integer_width(source->size)) {
		field->form = FIELD_ARRAY;
		field->width = fixed_array_width(&type, source->size,
						 long_size);
		describe_array(field, source, &type, usage);
		if (field->form == FIELD_STRING)
			op->kind = RINGTAP_OP_TEXT;
	} else {
		field->form = FIELD_INTEGER;
		field->width = source->size;
	}
	return true;
}

/*
 * Returns the offset at which @field ends in a record of @record_size bytes. Do
 * not use this for a __data_loc or __rel_loc field.
 */
size_t field_end_in(const struct field *field, size_t record_size)
{
	return field->form == FIELD_SEQUENCE ?
		       record_size :
		       min_u64(field->op.offset + field->op.size, record_size);
}

/*
 * Sets @start and @end to the offsets of the field's data in @record. Returns
 * false if the data is not inside the record.
 */
bool field_locate(const struct field *field, const void *record,
		  size_t record_size, size_t *start, size_t *end)
{
	const struct ringtap_op *op = &field->op;
	u32 locator;

	*start = op->offset;
	*end = op->kind >= RINGTAP_OP_TAIL_TEXT ? record_size :
						  op->offset + op->size;
	if (op->kind == RINGTAP_OP_LOC_TEXT ||
	    op->kind == RINGTAP_OP_LOC_ARRAY) {
		if (op->offset + sizeof(locator) > record_size)
			return false;
		locator = load_u32((const u8 *)record + op->offset);
		*start = op->base + (locator & 0xffff);
		*end = *start + (locator >> 16);
	}
	return *start <= *end && *end <= record_size;
}

void field_drop_labels(struct field *field)
{
	struct label *label;

	vec_for_each(label, &field->labels)
		free(label->name);
	free(field->labels.items);
	memset(&field->labels, 0, sizeof(field->labels));
}

void field_free(struct field *field)
{
	field_drop_labels(field);
	free(field->ctf_name);
	free(field->name);
}

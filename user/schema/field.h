/* SPDX-License-Identifier: GPL-2.0-only */
/* One field of an event class: its CTF type and its place in the record. */
#ifndef RINGTAP_SCHEMA_FIELD_H
#define RINGTAP_SCHEMA_FIELD_H

#include <event-parse.h>

#include "util/mem.h"

enum field_form {
	FIELD_INTEGER,
	FIELD_STRING,
	FIELD_ARRAY,
	FIELD_SEQUENCE,
};

enum field_order {
	ORDER_OF_TRACE,
	ORDER_BIG,
	ORDER_LITTLE,
};

/* An entry of a __print_symbolic() table. */
struct label {
	char *name;
	u64 value;
};

/**
 * struct field - one field of an event, with its CTF type and its plan step
 * @name: the kernel's name, from the format file
 * @ctf_name: the name that &ctf_style.rename gave it, or NULL
 * @form: its CTF type
 * @op: the plan step that encodes it
 * @width: the size in bytes of the integer, or of one element
 * @order: the byte order of the integer, or of each element
 * @is_signed: the integer, or each element, is signed
 * @is_hex: viewers should show it in hex
 * @is_characters: an array that is shown as text, but keeps all its bytes
 * @is_address: the kernel prints it, or its elements, as symbols
 * @is_added: the style added it, and the record does not have it
 * @labels: if not empty, the integer is an enumeration; sorted by unique value
 * @only_label: if set, the integer is an enumeration with this label for
 *              all values
 */
struct field {
	char *name;
	char *ctf_name;
	enum field_form form;
	struct ringtap_op op;
	unsigned int width;
	enum field_order order;
	bool is_signed;
	bool is_hex;
	bool is_characters;
	bool is_address;
	bool is_added;
	VEC(struct label) labels;
	const char *only_label;
};

bool field_describe(struct field *field, const struct tep_format_field *source,
		    unsigned int usage, unsigned int long_size);
size_t field_end_in(const struct field *field, size_t record_size);
bool field_locate(const struct field *field, const void *record,
		  size_t record_size, size_t *start, size_t *end);
void field_drop_labels(struct field *field);
void field_free(struct field *field);

/* Returns true if the record has the field in the other byte order. */
static inline bool field_is_swapped(const struct field *field)
{
	return field->order == (RINGTAP_BIG_ENDIAN ? ORDER_LITTLE : ORDER_BIG);
}

static inline bool field_is_text(const struct field *field)
{
	return field->form == FIELD_STRING || field->is_characters;
}

static inline const char *field_ctf_name(const struct field *field)
{
	return field->ctf_name ?: field->name;
}

#endif /* RINGTAP_SCHEMA_FIELD_H */

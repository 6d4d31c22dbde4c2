// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/markers.h"

/* The index of buf among the values of a marker. */
#define TEXT_COLUMN 1

/*
 * The forms of Android's atrace that Perfetto accepts. The first letter is
 * literal. Each further letter stands for a '|' and then a process id (p), a
 * name (n) or a value (v). More parts may follow.
 */
static const char *const atrace_forms[] = {
	"E",   "Bp",   "Cpnv",	"Spnv", "Fpnv",
	"Ipn", "Npnn", "Gpnnv", "Hpnv", "Hpnnv",
};

static bool part_matches(char kind, const char *text, size_t length)
{
	size_t sign = kind == 'v' && (*text == '-' || *text == '+');

	if (kind == 'n')
		return length;
	return length > sign &&
	       sign + strspn(text + sign, "0123456789") == length;
}

static bool has_form(const char *text, const char *form)
{
	if (*text++ != *form++)
		return false;
	for (; *form; form++) {
		size_t length;

		if (*text++ != '|')
			return false;
		length = strcspn(text, "|");
		if (!part_matches(*form, text, length))
			return false;
		text += length;
	}
	return !*text || *text == '|';
}

static bool is_atrace(const char *text)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(atrace_forms); i++)
		if (has_form(text, atrace_forms[i]))
			return true;
	return false;
}

/* @text has a carriage return in its escaped form. */
static void remove_line_end(struct buf *text)
{
	const size_t escape = strlen("\\x0d");

	while (text->size && text->data[text->size - 1] == '\n')
		buf_resize(text, text->size - 1);
	if (text->size >= escape &&
	    streq(text->data + text->size - escape, "\\x0d"))
		buf_resize(text, text->size - escape);
}

/*
 * Perfetto draws no other text than atrace's, and would take "Error" for the end
 * of a slice. So other text becomes atrace's instant, with 0 for "any process".
 * A '|' would end its name, and is replaced with a broken bar.
 *
 * Returns false if the output does not have the marker's own text yet.
 */
bool markers_add(struct payload_encoder *encoder, const struct place *place)
{
	ProtobufCBinaryData *value =
		&payload_read(encoder, place)[TEXT_COLUMN].text;
	struct buf text __autobuf = {}, instant __autobuf = {};
	const char *at;

	buf_add(&text, value->data, value->len);
	remove_line_end(&text);
	if (is_atrace(buf_text(&text))) {
		*value = bytes_of(&text);
		payload_write(encoder, place);
		return true;
	}
	if (!text.size)
		return false;
	buf_puts(&instant, "I|0|");
	for (at = text.data; *at; at += *at == '|') {
		size_t length = strcspn(at, "|");

		buf_add(&instant, at, length);
		at += length;
		buf_puts(&instant, *at ? "\u00a6" : "");
	}
	*value = bytes_of(&instant);
	payload_write(encoder, place);
	return !strchr(text.data, '|');
}

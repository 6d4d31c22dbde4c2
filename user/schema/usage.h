/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds out how an event's print format uses each field. The declaration alone
 * cannot distinguish a name from a MAC address: both are arrays of char.
 */
#ifndef RINGTAP_SCHEMA_USAGE_H
#define RINGTAP_SCHEMA_USAGE_H

#include "util/mem.h"

enum field_usage {
	USED_AS_TEXT = 1 << 0,
	USED_AS_BYTES = 1 << 1,
	USED_AS_HEX = 1 << 2,
	USED_AS_SYMBOL = 1 << 3,
};

struct print_argument {
	char *expression;
	char conversion;
	/* The letter after a "%p". */
	char extension;
	bool has_precision_argument;
};

struct print_format {
	VEC(struct print_argument) arguments;
};

static inline bool print_argument_is_symbol(
	const struct print_argument *argument)
{
	return argument->extension && strchr("sSfFB", argument->extension);
}

const char *skip_literal(const char *text);
const char *skip_argument(const char *text);

void print_format_parse(struct print_format *format, const char *text);
unsigned int print_format_usage(const struct print_format *format,
				const char *field);
void print_format_free(struct print_format *format);

#endif /* RINGTAP_SCHEMA_USAGE_H */

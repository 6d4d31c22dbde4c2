/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the metadata of a CTF trace declares. It does not depend on the version
 * of CTF: tsdl.c and ctf2.c only print it, each in its own syntax.
 */
#ifndef RINGTAP_FORMAT_CTF_DECLARATION_H
#define RINGTAP_FORMAT_CTF_DECLARATION_H

#include "model/trace.h"

/* A label of an enumeration, and the values from @first to @last. */
struct ctf_range {
	char *label;
	s64 first;
	s64 last;
};

/**
 * struct ctf_member - a member of a structure
 * @name: its name, as readers show it
 * @bits: the size of the integer, or of each element
 * @role: for a member of a header, its meaning in the words of CTF 2. In CTF
 *        1.8, the name gives the meaning.
 * @form: its type
 * @order: the byte order of the integer, or of each element
 * @is_signed: the integer, or each element, is signed
 * @is_hex: readers should show it in hex
 * @is_text: the elements are characters
 * @is_time: it has the low @bits of the clock's value
 * @count: the number of elements of an array
 * @length: the name of the member that counts the elements of a sequence
 * @ranges: if not empty, the integer is an enumeration. A label may be in
 *          several ranges.
 */
struct ctf_member {
	const char *name;
	unsigned int bits;
	const char *role;
	enum field_form form;
	enum field_order order;
	bool is_signed;
	bool is_hex;
	bool is_text;
	bool is_time;
	unsigned int count;
	const char *length;
	VEC(struct ctf_range) ranges;
};

struct ctf_structure {
	struct ctf_member *items;
	size_t count;
};

#define CTF_STRUCTURE(array)             \
	{                                \
		array, ARRAY_SIZE(array) \
	}

/**
 * struct ctf_event - an event class
 * @name: its name
 * @id: its id
 * @payload: its fields
 * @context: its items of --context; may be empty
 * @origin: a URI with ftrace's name for it, or NULL
 */
struct ctf_event {
	const char *name;
	u32 id;
	struct ctf_structure payload;
	struct ctf_structure context;
	const char *origin;
};

/* An entry of the trace's environment. It has @number if @text is NULL. */
struct ctf_setting {
	const char *key;
	char *text;
	unsigned int number;
};

struct ctf_environment {
	struct ctf_setting *items;
	size_t count;
};

/**
 * struct ctf_clock - the trace's clock
 * @name: an identifier
 * @uuid: its UUID as text, or NULL
 * @description: a remark for the user, or NULL
 * @frequency: ticks per second
 * @offset_seconds: the time of tick 0, in whole seconds
 * @offset_ticks: the rest of that time
 * @is_absolute: that time counts from the Unix epoch
 */
struct ctf_clock {
	char name[64];
	const char *uuid;
	const char *description;
	u64 frequency;
	u64 offset_seconds;
	u64 offset_ticks;
	bool is_absolute;
};

extern const struct ctf_structure ctf_packet_header;
extern const struct ctf_structure ctf_packet_context;
/* An event's header is an id, and then one of these two. */
extern const struct ctf_structure ctf_compact_header;
extern const struct ctf_structure ctf_extended_header;
extern const struct ctf_structure ctf_common_context;

struct ctf_environment declare_environment(const struct trace *trace);
void ctf_environment_free(struct ctf_environment *environment);
struct ctf_clock declare_clock(const struct trace_clock *clock);

#endif /* RINGTAP_FORMAT_CTF_DECLARATION_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that get the names, fields and text that ftrace gives them. */
#ifndef RINGTAP_FORMAT_BABELTRACE_FORMS_H
#define RINGTAP_FORMAT_BABELTRACE_FORMS_H

#include "format/babeltrace/layout.h"

#define MAX_FORM_FIELDS 7

enum form_type {
	FORM_INT,
	FORM_UNSIGNED,
	FORM_LONG,
	FORM_U64,
	FORM_PRIORITY,
	FORM_WAKEUP_PRIORITY,
	FORM_STATE,
	FORM_COMM,
	FORM_RWBS,
	FORM_STRING,
	/* The six arguments of a system call. */
	FORM_ARGUMENTS,
};

/**
 * struct form_field - one field of ftrace's record
 * @type: its type
 * @name: ftrace's name for it
 * @alias: another name that it can have in CTF, or NULL
 * @is_optional: if the event lacks it, it is zero or empty
 */
struct form_field {
	enum form_type type;
	const char *name;
	const char *alias;
	bool is_optional;
};

/**
 * struct form - the ftrace form of some events
 * @system: their system
 * @names: ftrace's names for them, as a pattern for FNM_EXTMATCH
 * @prefix: what LTTng may put before those names, or NULL
 * @print: their print format
 * @fields: their fields
 */
struct form {
	const char *system;
	const char *names;
	const char *prefix;
	const char *print;
	struct form_field fields[MAX_FORM_FIELDS];
};

const struct form *form_find(const char *system, const char **name);

#endif /* RINGTAP_FORMAT_BABELTRACE_FORMS_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* How a trace's events show in CTF. */
#ifndef RINGTAP_SCHEMA_STYLE_H
#define RINGTAP_SCHEMA_STYLE_H

#include "util/buf.h"

enum naming {
	NAMES_FTRACE,
};

/**
 * struct ctf_style - the choices; all zeros is the default
 * @names: of events and fields
 */
struct ctf_style {
	enum naming names;
};

void ctf_style_print(const struct ctf_style *style, struct buf *info);
bool ctf_style_parse(struct ctf_style *style, const char *info);

#endif /* RINGTAP_SCHEMA_STYLE_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* Converts a CTF style to and from its text in options and side data. */
#ifndef RINGTAP_FORMAT_CTF_STYLE_H
#define RINGTAP_FORMAT_CTF_STYLE_H

#include "format/ctf/lttng.h"
#include "model/write_options.h"
#include "schema/style.h"
#include "util/buf.h"

#define DEFAULT_CTF_STYLE ((struct ctf_style){ .rename = lttng_rename })

static inline bool has_lttng_names(const struct ctf_style *style)
{
	return style->rename == lttng_rename;
}

bool ctf_style_set_names(struct ctf_style *style, const char *text);
void ctf_style_set_variant(struct ctf_style *style,
			   const struct write_options *options);
int ctf_style_check(const struct ctf_style *style);
void ctf_style_print(const struct ctf_style *style, struct buf *info);
bool ctf_style_parse(struct ctf_style *style, const char *info);

#endif /* RINGTAP_FORMAT_CTF_STYLE_H */

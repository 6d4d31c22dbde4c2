// SPDX-License-Identifier: GPL-2.0-only
#include "schema/style.h"

/* Adds lines of a key, a space and a value. */
void ctf_style_print(const struct ctf_style *style, struct buf *info)
{
	buf_puts(info, "names ftrace\n");
}

/* Picks those lines out from others. Returns false for a value not known. */
bool ctf_style_parse(struct ctf_style *style, const char *info)
{
	*style = (struct ctf_style){ NAMES_FTRACE };
	return !strstr(info, "\nnames ") || strstr(info, "\nnames ftrace\n");
}

// SPDX-License-Identifier: GPL-2.0-only
#include "schema/style.h"

static const char *const namings[] = {
	[NAMES_LTTNG] = "lttng",
	[NAMES_FTRACE] = "ftrace",
};

bool naming_parse(enum naming *names, const char *text)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(namings); i++) {
		if (streq(text, namings[i])) {
			*names = i;
			return true;
		}
	}
	return false;
}

/* Adds lines of a key, a space and a value. */
void ctf_style_print(const struct ctf_style *style, struct buf *info)
{
	buf_printf(info, "names %s\nsymbols %d\npacketize %d\nindex %d\n",
		   namings[style->names], style->symbols, style->packetize,
		   style->index);
}

/* Picks those lines out from others. Returns false for a value not known. */
bool ctf_style_parse(struct ctf_style *style, const char *info)
{
	const char *line = strstr(info, "\nnames ");
	const char *value = line ? line + strlen("\nnames ") : "";
	char *names __autofree = xstrndup(value, strcspn(value, "\n"));

	*style = (struct ctf_style){
		.symbols = strstr(info, "\nsymbols 1\n"),
		.packetize = strstr(info, "\npacketize 1\n"),
		.index = strstr(info, "\nindex 1\n"),
	};
	return naming_parse(&style->names, names);
}

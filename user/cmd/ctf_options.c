// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/ctf_options.h"
#include "util/log.h"

const struct cli_option ctf_option_table[] = {
	{ .help = "CTF" },
	{ OPT_NAMES, "names", "lttng|ftrace",
	  "Trace Compass's names (default), or system:event" },
	{ OPT_SYMBOLS, "symbols", NULL,
	  "add function names and trace_printk() text at the end" },
	{ OPT_PACKETIZE_METADATA, "packetize-metadata", NULL,
	  "put the metadata in packets, as LTTng does" },
	{ OPT_INDEX, "index", NULL, "write an index of each stream's packets" },
	{},
};

/* For the commands that also have --syscall-bytes. */
const struct cli_option ctf_abbreviation_table[] = {
	{ OPT_SYMBOLS, "sy", NULL, "" }, {}
};

/* @id must be FIRST_CTF_OPTION or above. */
int ctf_option_take(struct ctf_style *style, int id, const char *text)
{
	style->symbols |= id == OPT_SYMBOLS;
	style->packetize |= id == OPT_PACKETIZE_METADATA;
	style->index |= id == OPT_INDEX;
	if (id == OPT_NAMES && !ctf_style_set_names(style, text))
		return fail("--names takes lttng or ftrace, not '%s'", text);
	return 0;
}

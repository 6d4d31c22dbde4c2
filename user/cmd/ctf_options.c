// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/ctf_options.h"
#include "util/log.h"

const struct cli_option ctf_option_table[] = {
	{ .help = "CTF" },
	{ OPT_NAMES, "names", "ftrace", "how CTF names events: system:event" },
	{},
};

/* @id is FIRST_CTF_OPTION or above. */
int ctf_option_take(struct ctf_style *style, int id, const char *text)
{
	return streq(text, "ftrace") ?
		       0 :
		       fail("--names takes ftrace, not '%s'", text);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "format/ctf/style.h"
#include "util/log.h"

/* @text is an argument of --names. Returns false if it is unknown. */
bool ctf_style_set_names(struct ctf_style *style, const char *text)
{
	style->rename = streq(text, "lttng") ? lttng_rename : NULL;
	return style->rename || streq(text, "ftrace");
}

/* Appends the style to @info, as lines of the form "key value". */
void ctf_style_print(const struct ctf_style *style, struct buf *info)
{
	buf_printf(info, "names %s\nsymbols %d\npacketize %d\nindex %d\n",
		   has_lttng_names(style) ? "lttng" : "ftrace", style->symbols,
		   style->packetize, style->index);
	if (style->is_version_2)
		buf_puts(info, "ctf_version 2\n");
}

/*
 * Finds the lines from ctf_style_print() in @info, and ignores other lines.
 * Returns false if the value of "names" is unknown. Compression is not among
 * the lines: the streams' names show it, and `zstd -d` may undo it.
 */
bool ctf_style_parse(struct ctf_style *style, const char *info)
{
	const char *line = strstr(info, "\nnames ");
	const char *value = line ? line + strlen("\nnames ") : "";
	char *names __autofree = xstrndup(value, strcspn(value, "\n"));

	*style = (struct ctf_style){
		.symbols = strstr(info, "\nsymbols 1\n"),
		.packetize = strstr(info, "\npacketize 1\n"),
		.index = strstr(info, "\nindex 1\n"),
		.is_version_2 = strstr(info, "\nctf_version 2\n"),
	};
	return ctf_style_set_names(style, names);
}

void ctf_style_set_variant(struct ctf_style *style,
			   const struct write_options *options)
{
	if (options->ctf_version)
		style->is_version_2 = options->ctf_version == 2;
	style->is_compressed = options->compression == COMPRESSION_ZSTD;
}

/* Fails for a combination that cannot be written. */
int ctf_style_check(const struct ctf_style *style)
{
	if (style->packetize && style->is_version_2)
		return fail(
			"--packetize-metadata is for CTF 1.8, because babeltrace2 cannot read the metadata of CTF 2 in packets; leave it out, or give --ctf-version 1.8");
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "cmd/format_options.h"
#include "output/destination.h"
#include "util/log.h"

const struct cli_option format_option_table[] = {
	{ .help = "Format" },
	{ OPT_FORMAT, "format", FORMAT_ARGUMENT,
	  "the output format, regardless of the name of OUT" },
	{ OPT_FILE_VERSION, "file-version", "6|7",
	  "the version of trace.dat; default 6" },
	{ OPT_COMPRESSION, "compression", "zstd|zlib|none|any",
	  "a trace.dat becomes version 7; CTF takes only zstd" },
	{ OPT_ALL_SYMBOLS, "all-symbols", NULL,
	  "keep all symbols and print formats in a trace.dat" },
	{ OPT_CTF_VERSION, "ctf-version", "1.8|2",
	  "the version of CTF; default 1.8" },
	{},
};

static int take_compression(enum compression *compression, const char *text)
{
	static const char *const names[] = {
		[COMPRESSION_NONE] = "none",
		[COMPRESSION_ANY] = "any",
		[COMPRESSION_ZSTD] = "zstd",
		[COMPRESSION_ZLIB] = "zlib",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(text, names[i])) {
			*compression = i;
			return 0;
		}
	}
	return fail("--compression takes zstd, zlib, none or any, not '%s'",
		    text);
}

static int take_ctf_version(u32 *version, const char *text)
{
	if (streq(text, "1") || streq(text, "1.8") || streq(text, "1.8.3"))
		*version = 1;
	else if (streq(text, "2") || streq(text, "2.0"))
		*version = 2;
	else
		return fail("--ctf-version takes 1.8 or 2, not '%s'", text);
	return 0;
}

/* @id must be FIRST_FORMAT_OPTION or above. */
int format_option_take(const struct format **format,
		       struct write_options *options, int id, const char *text)
{
	switch (id) {
	case OPT_FORMAT:
		return parse_output_format("--format", text, format);
	case OPT_FILE_VERSION:
		if (!streq(text, "6") && !streq(text, "7"))
			return fail("--file-version takes 6 or 7, not '%s'",
				    text);
		options->file_version = *text - '0';
		return 0;
	case OPT_COMPRESSION:
		options->has_compression = true;
		return take_compression(&options->compression, text);
	case OPT_CTF_VERSION:
		return take_ctf_version(&options->ctf_version, text);
	default:
		options->all_symbols = true;
		return 0;
	}
}

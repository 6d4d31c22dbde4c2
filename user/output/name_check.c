// SPDX-License-Identifier: GPL-2.0-only
/* Warns if the name of an output promises another format than it gets. */
#include <ctype.h>

#include "output/name_check.h"
#include "util/log.h"

/* Each suffix has a space on both sides. */
static const struct {
	const char *suffixes;
	const char *advice;
} known[] = {
	{ " .json .ndjson .jsonlines ", "for JSON lines, give --format json" },
	{ " .perfetto .perfetto_trace .pb .proto .pf ",
	  "for a Perfetto trace, give --format perfetto" },
	{ " .data ", "for a trace.dat, give --format dat" },
	{ " .txt .text .log .csv ", "for text, use `ringtap report`" },
	{ " .zst .zstd .gz .xz .bz2 .lz4 .z .zip .7z .tar .tgz .txz ",
	  "the name compresses nothing: give --compression, or for JSON, pipe `ringtap report --json` into a compressor" },
};

/* @format is the one that the name of @path has selected. */
void warn_of_misleading_name(const char *path, const struct format *format)
{
	const char *dot = strrchr(basename(path), '.');
	char *suffix __autofree = xstrdup(dot ?: ""), *at;
	const char *kind = format == ctf_format ? "a CTF directory" :
						  format->title;
	char *key __autofree = NULL;
	size_t i;

	for (at = suffix; *at; at++)
		*at = (char)tolower((u8)*at);
	key = xasprintf(" %s ", suffix);
	if (is_format_suffix(suffix) && format_by_suffix(suffix) != format)
		warning("%s will be %s; for %s, write its suffix as %s or give --format %s",
			path, kind, format_by_suffix(suffix)->title, suffix,
			format_by_suffix(suffix)->name);
	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (strstr(known[i].suffixes, key))
			warning("%s will be %s; %s", path, kind,
				known[i].advice);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "model/packet.h"
#include "transport/ctf_files.h"
#include "util/cpus.h"
#include "util/path.h"

/*
 * Parses an underscore and a decimal number, and advances *@text past them.
 * Unlike strtoul() alone, it rejects spaces, signs and leading zeros.
 */
static bool parse_suffix(const char **text, unsigned long *number)
{
	size_t digits = **text == '_' ? strspn(*text + 1, "0123456789") : 0;

	if (!digits || (digits > 1 && (*text)[1] == '0'))
		return false;
	*number = strtoul(*text + 1, NULL, 10);
	*text += 1 + digits;
	return true;
}

/*
 * Parses the name of a stream's file, which is LANE_CPU or LANE_CPU_N, with or
 * without COMPRESSED_SUFFIX. Returns false for any other name, since ringtap
 * did not create that file.
 */
bool stream_name_parse(const char *name, u32 *lane, u32 *cpu)
{
	unsigned long number;

	for (*lane = 0; *lane < RINGTAP_NR_LANES; ++*lane) {
		if (!starts_with(name, lane_names[*lane]))
			continue;
		name += strlen(lane_names[*lane]);
		if (!parse_suffix(&name, &number) || number >= MAX_CPUS)
			return false;
		*cpu = number;
		parse_suffix(&name, &number);
		return !*name || streq(name, COMPRESSED_SUFFIX);
	}
	return false;
}

/* @name may be a path. */
bool stream_name_is_compressed(const char *name)
{
	return streq(strrchr(name, '.') ?: "", COMPRESSED_SUFFIX);
}

bool is_chunk_name(const char *name)
{
	const char *suffix;

	return parse_numbered_name(name, CHUNK_PREFIX, &suffix) && !*suffix;
}

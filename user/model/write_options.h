/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose the variant of an output format. */
#ifndef RINGTAP_MODEL_WRITE_OPTIONS_H
#define RINGTAP_MODEL_WRITE_OPTIONS_H

#include "util/mem.h"

enum compression {
	COMPRESSION_NONE,
	/* The format compresses if its usual readers can read the result. */
	COMPRESSION_ANY,
	COMPRESSION_ZSTD,
	COMPRESSION_ZLIB,
};

/**
 * struct write_options - how to write a trace; zeros are valid defaults
 * @file_version: the version of a trace.dat, 6 or 7; 0 if it was not given
 * @ctf_version: the major version of CTF, 1 or 2; 0 if it was not given
 * @compression: the algorithm
 * @has_compression: @compression was given, so COMPRESSION_NONE is not just a default
 * @all_symbols: a trace.dat also keeps the symbols and formats that its events
 *               do not need
 */
struct write_options {
	u32 file_version;
	u32 ctf_version;
	enum compression compression;
	bool has_compression;
	bool all_symbols;
};

#endif /* RINGTAP_MODEL_WRITE_OPTIONS_H */

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the reading and repair of a CTF trace. An input is the files of the
 * trace, with SEPARATOR between them. If the repair succeeds, the trace must
 * then convert without errors.
 */
#include <fcntl.h>

#include "common/fuzz.h"
#include "convert/slice.h"
#include "format/ctf/reader.h"
#include "format/ctf/repair.h"
#include "format/ctf/writer.h"
#include "util/io.h"

#define SEPARATOR "\n=FILE=\n"

static void put_files(const u8 *data, const u8 *end)
{
	static const char *const names[] = {
		".ringtap/info",
		".ringtap/events",
		"ring_0",
		"ring_0_1",
		"direct_1",
		"metadata",
		".ringtap/cmdlines",
		".ringtap/dat_options",
		".ringtap/state",
		"ring_0.zst",
		"direct_1.zst",
	};
	size_t i;

	free(fuzz_put("kernel", NULL, 0));
	free(fuzz_put("kernel/.ringtap", NULL, 0));
	for (i = 0; i < ARRAY_SIZE(names) && data < end; i++) {
		const u8 *next = memmem(data, end - data, SEPARATOR,
					strlen(SEPARATOR));
		char *name __autofree = xasprintf("kernel/%s", names[i]);

		/* Even an empty ring_0.zst would hide ring_0. */
		if (next != data || !strstr(name, ".zst"))
			free(fuzz_put(name, data, (next ?: end) - data));
		data = next ? next + strlen(SEPARATOR) : end;
	}
}

static long long count_copy(const char *folder)
{
	char *out __autofree = fuzz_put("out", NULL, 0);
	int fd __autoclose = open(out, O_RDONLY | O_DIRECTORY);
	struct input *whole = ctf_open(folder, &(struct input_options){}),
		     *part;
	struct slice_options options = {};
	struct written written = {};

	REQUIRE(whole);
	options.style = whole->trace.schema.style;
	options.style.is_compressed = strstr(whole->format, "zstd");
	options.style.packetize &= !options.style.is_version_2;
	part = slice_open(whole, &options);
	REQUIRE(part &&
		!ctf_write(part, fd, out, &(struct write_options){}, &written));
	part->close(part);
	whole->close(whole);
	REQUIRE(fuzz_count_events(ctf_open(out, &(struct input_options){})) ==
		(long long)written.events);
	return (long long)written.events;
}

static bool add_no_symbols(struct trace *trace)
{
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct input_options salvage = { .salvage = true };
	const char *folder = fuzz_fresh_folder();
	struct repair_job job = { .add_symbols = add_no_symbols };
	long long intact;

	put_files(data, data + size);
	fuzz_count_events(ctf_open(folder, &(struct input_options){}));
	intact = fuzz_count_events(ctf_open(folder, &salvage));
	if (ctf_repair(folder, &job))
		return 0;

	REQUIRE(intact >= 0 &&
		fuzz_count_events(
			ctf_open(folder, &(struct input_options){})) == intact);
	REQUIRE(count_copy(folder) <= intact);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the trace.dat reader and writer. The events that the reader salvages must
 * convert to a trace.dat that reads back without errors. The size of the input
 * selects the version and the compression. The reduced symbols must give the names
 * that all symbols give.
 */
#include <fcntl.h>

#include "common/fuzz.h"
#include "format/dat/address_table.h"
#include "format/dat/dump.h"
#include "format/dat/reader.h"
#include "format/dat/writer.h"
#include "util/io.h"
#include "util/private_file.h"

static const struct write_options variants[] = {
	{},
	{ .all_symbols = true },
	{ .file_version = 7, .has_compression = true },
	{ .compression = COMPRESSION_ZSTD },
	{ .compression = COMPRESSION_ZLIB },
};

static struct tep_handle *load_symbols(const struct buf *kallsyms)
{
	struct tep_handle *tep = tep_alloc();

	tep_parse_kallsyms(tep, buf_text(kallsyms));
	return tep;
}

/* Each byte of the input can select an address at, or just after, a symbol. */
static u64 choose_address(const struct address_table *table, u8 choice)
{
	return table->lines.items[choice / 2 % table->lines.count].address +
	       choice % 2;
}

static void check_symbols(const struct buf *kallsyms, const u8 *choices,
			  size_t count)
{
	struct buf reduced __autobuf = {};
	struct tep_handle *all, *few;
	struct address_table table;
	size_t i;

	address_table_init(&table, kallsyms, true);
	count = table.lines.count ? count : 0;
	for (i = 0; i < count; i++)
		address_table_keep(&table, choose_address(&table, choices[i]));
	address_table_print(&table, &reduced);

	all = load_symbols(kallsyms);
	few = load_symbols(&reduced);
	for (i = 0; i < count; i++) {
		u64 address = choose_address(&table, choices[i]);

		REQUIRE(streq(tep_find_function(all, address) ?: "",
			      tep_find_function(few, address) ?: ""));
		REQUIRE(tep_find_function_address(all, address) ==
			tep_find_function_address(few, address));
	}
	tep_free(all);
	tep_free(few);
	address_table_free(&table);
}

static void dump_all_parts(const char *path)
{
	struct input *input = dat_open(path, &(struct input_options){});
	struct buf text __autobuf = {};

	if (!input)
		return;
	dat_dump(input, ~0U, &text);
	input->close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct input_options options = { .salvage = true };
	char *out __autofree = xasprintf("%s/out", fuzz_fresh_folder());
	char *in __autofree = fuzz_put("in", data ?: (const u8 *)"", size);
	struct input *input = dat_open(in, &options);
	struct written written = {};
	int fd __autoclose = -1;

	if (!input)
		return 0;
	dump_all_parts(in);
	if (data)
		check_symbols(&input->trace.texts[TEXT_KALLSYMS],
			      data + size - size % 16, size % 16);
	/*
	 * If pages are large, only read the input. The output could be huge,
	 * because each instance and each loss takes a whole page.
	 */
	if (input->trace.page_size > 16 * KIB) {
		REQUIRE(fuzz_count_events(input) >= 0);
		return 0;
	}

	fd = create_private_file(AT_FDCWD, out);
	REQUIRE(!dat_write(input, fd, out,
			   &variants[size % ARRAY_SIZE(variants)], &written));
	input->close(input);
	REQUIRE(fuzz_count_events(dat_open(out, &(struct input_options){})) ==
		(long long)written.events);
	return 0;
}

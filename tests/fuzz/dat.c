// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the trace.dat reader. The events that it salvages from the input must
 * convert to a trace.dat that reads back without errors.
 */
#include <fcntl.h>

#include "common/fuzz.h"
#include "format/dat/reader.h"
#include "format/dat/writer.h"
#include "util/io.h"
#include "util/private_file.h"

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
	/*
	 * If pages are large, only read the input. The output could be huge,
	 * because each instance and each loss takes a whole page.
	 */
	if (input->trace.page_size > 16 * KIB) {
		REQUIRE(fuzz_count_events(input) >= 0);
		return 0;
	}

	fd = create_private_file(AT_FDCWD, out);
	REQUIRE(!dat_write(input, fd, out, &(struct write_options){},
			   &written));
	input->close(input);
	REQUIRE(fuzz_count_events(dat_open(out, &(struct input_options){})) ==
		(long long)written.events);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* A trace.dat is not mended in place: what is intact goes into a new one. */
#include "repair/repair.h"
#include "sink/dat.h"
#include "sink/destination.h"
#include "source/dat.h"
#include "util/log.h"

static int rewrite(struct input *input, struct destination *dest,
		   unsigned int *nr_changes)
{
	struct written written = {};

	if (destination_prepare(dest, NULL) ||
	    dat_write_counting(input, dest->file_fd, dest->path, &written))
		return -1;
	if (!input->nr_damaged)
		return 0;
	if (destination_install(dest))
		return -1;
	note("%s: written anew, with the %llu events that are intact; the damaged file is %s.old",
	     dest->path, written.events, dest->path);
	++*nr_changes;
	return 0;
}

int repair_dat(const char *path, unsigned int *nr_changes)
{
	const struct input_options options = { .style.names = NAMES_FTRACE,
					       .salvage = true,
					       .work = "repairing" };
	struct input *input = dat_input_open(path, &options);
	struct destination dest;
	int err;

	if (!input)
		return -1;
	err = destination_choose(&dest, path, FORMAT_DAT) ?:
		      rewrite(input, &dest, nr_changes);
	destination_close(&dest);
	input->close(input);
	return err;
}

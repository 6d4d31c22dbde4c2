// SPDX-License-Identifier: GPL-2.0-only
/*
 * Repairs a trace.dat by copying its intact events to a new file. The original
 * is kept under another name.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/dat/file.h"
#include "format/dat/reader.h"
#include "format/dat/repair.h"
#include "format/dat/writer.h"
#include "model/event_reader.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

/*
 * Reads the whole file and warns about any damage. Returns 1 if the file is
 * damaged, 0 if it is not, or -1 on error.
 */
static int is_damaged(const char *path, struct input_options options)
{
	struct input *input = dat_open(path, &options);
	struct event_reader reader = {};
	int ret;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	while (event_reader_next(&reader))
		continue;
	ret = reader.error ?: input->nr_damaged > 0;
	event_reader_free(&reader);
	input->close(input);
	return ret;
}

/* Returns the first unused name of PATH.KIND, PATH.KIND-2 and so on. */
static char *unused_name(const char *path, const char *kind)
{
	char *name = xasprintf("%s.%s", path, kind);
	unsigned int number = 1;
	struct stat status;

	while (!lstat(name, &status)) {
		free(name);
		name = xasprintf("%s.%s-%u", path, kind, ++number);
	}
	return name;
}

static int replace(const char *path, const char *temporary, u64 nr_events)
{
	char *kept __autofree = unused_name(path, "damaged");

	if (rename(path, kept))
		return fail_with(errno, "cannot keep %s as %s", path, kept);
	if (rename(temporary, path))
		return fail_with(errno,
				 "cannot write %s, whose original is now %s",
				 path, kept);
	note("%s: written anew, with the %llu events that are intact; the damaged file is %s",
	     path, nr_events, kept);
	return 0;
}

/* The new file has the version, compression and symbols of the damaged one. */
static struct write_options options_of(const struct input *input)
{
	static const enum compression compressions[] = {
		[DAT_PLAIN] = COMPRESSION_NONE,
		[DAT_ZSTD] = COMPRESSION_ZSTD,
		[DAT_ZLIB] = COMPRESSION_ZLIB,
	};
	const struct dat_file *file = container_of(input, struct dat_file,
						   input);

	return (struct write_options){
		.file_version = file->version,
		.compression = compressions[file->compression],
		.has_compression = true,
		.all_symbols = true,
	};
}

static int rewrite(struct input *input, const char *path)
{
	char *temporary __autofree = unused_name(path, "new");
	int fd __autoclose = create_private_file(AT_FDCWD, temporary);
	const struct write_options options = options_of(input);
	struct written written = {};
	int err;

	if (fd < 0)
		return fail_with(fd, "cannot write %s", temporary);
	err = dat_write(input, fd, path, &options, &written);
	if (!err && fsync(fd))
		err = fail_with(errno, "cannot write %s", path);
	err = err ?: replace(path, temporary, written.events);
	if (err)
		unlink(temporary);
	return err;
}

int dat_repair(const char *path, struct repair_job *job)
{
	struct input_options options = { .salvage = true, .work = "checking" };
	int ret = is_damaged(path, options);
	struct input *input;

	if (ret <= 0)
		return ret;
	options.is_silent = true;
	options.work = "repairing";
	input = dat_open(path, &options);
	if (!input)
		return -1;
	ret = rewrite(input, path);
	input->close(input);
	job->nr_changes += !ret;
	return ret;
}

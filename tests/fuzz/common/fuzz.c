// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "analysis/info/trace_stats.h"
#include "fuzz.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/private_file.h"

static char folder[] = "/dev/shm/ringtap-fuzz-XXXXXX";

static void remove_folder(void)
{
	remove_tree(folder);
}

static __attribute__((constructor)) void silence_libtraceevent(void)
{
	tep_set_loglevel(TEP_LOG_NONE);
}

const char *fuzz_fresh_folder(void)
{
	static bool exists;

	if (exists)
		REQUIRE(!remove_tree(folder) && !mkdir(folder, 0700));
	else
		REQUIRE(mkdtemp(folder) && !atexit(remove_folder));
	exists = true;
	return folder;
}

char *fuzz_put(const char *name, const void *data, size_t size)
{
	char *path = xasprintf("%s/%s", folder, name);
	int fd __autoclose = data ? create_private_file(AT_FDCWD, path) :
				    create_private_directory(AT_FDCWD, path);

	REQUIRE(fd >= 0 && !write_all(fd, data, size));
	return path;
}

long long fuzz_count_events(struct input *input)
{
	struct event_reader reader = {};
	struct trace_stats stats;
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	err = trace_stats_collect(&stats, input, &reader);
	trace_stats_free(&stats);
	event_reader_free(&reader);
	input->close(input);
	return err ? -1 : (long long)stats.all.events;
}

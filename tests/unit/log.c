// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "unit.h"
#include "util/io.h"
#include "util/log.h"

TEST(a_bounded_log_keeps_its_first_and_last_messages)
{
	const char *path = unit_path("log");
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
	int own_fd = dup(STDERR_FILENO), i;
	struct buf text __autobuf = {};

	dup2(fd, STDERR_FILENO);
	log_set_size_limit(1000);
	for (i = 0; i < 1000; i++)
		warning("number %d", i);
	dup2(own_fd, STDERR_FILENO);

	CHECK(!read_file_at(AT_FDCWD, path, &text) && text.size < 1100);
	CHECK_HAS(text.data, "number 0\n");
	CHECK_HAS(text.data, "(messages left out)\n");
	CHECK_HAS(text.data, "number 999\n");
}

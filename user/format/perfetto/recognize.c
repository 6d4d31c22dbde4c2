// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "format/perfetto/recognize.h"
#include "util/io.h"

/*
 * The format has no magic number. But the first packet that ringtap writes is
 * always this one, which starts the sequence and names the writer.
 */
bool perfetto_recognize(const char *path)
{
	static const char first_packet[] =
		"\x0a\x10\x50\x01\x68\x01\xea\x02\x09\x22\x07" PERFETTO_WRITER;
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char head[sizeof(first_packet) - 1];

	return fd >= 0 && !pread_all(fd, head, sizeof(head), 0) &&
	       !memcmp(head, first_packet, sizeof(head));
}

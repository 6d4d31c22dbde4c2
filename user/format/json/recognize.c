// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "format/json/recognize.h"
#include "report/json_line.h"
#include "util/io.h"

/* Returns true if the file begins as every line of ringtap's does. */
bool json_recognize(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char head[128] = {};
	const char *time = head + strlen(JSON_LINE_START);

	if (fd < 0 || read_up_to(fd, head, sizeof(head) - 1) < 0 ||
	    !starts_with(head, JSON_LINE_START))
		return false;
	return starts_with(time + strspn(time, "0123456789"), ",\"cpu\":") ||
	       starts_with(time, "null,\"ticks\":");
}

// SPDX-License-Identifier: GPL-2.0-only
/* Opens a stored trace of either format. */
#include <errno.h>
#include <sys/stat.h>

#include "source/ctf.h"
#include "source/dat.h"
#include "source/stored.h"
#include "util/log.h"

struct input *stored_input_open(const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		log_error(errno, "cannot open %s", path);
		return NULL;
	}
	return S_ISDIR(status.st_mode) ? ctf_input_open(path) :
					 dat_input_open(path);
}

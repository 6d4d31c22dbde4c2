// SPDX-License-Identifier: GPL-2.0-only
/* Opens a stored trace of either format. */
#include <errno.h>
#include <sys/stat.h>

#include "format/ctf/reader.h"
#include "format/dat/reader.h"
#include "format/format.h"
#include "util/io.h"
#include "util/log.h"

struct input *stored_input_open_with(const char *path,
				     const struct input_options *options)
{
	struct input_options advised = *options;
	struct stat status;

	if (stat(path, &status)) {
		log_error(errno, "cannot open %s", path);
		return NULL;
	}
	raise_file_limit();
	advised.advice = "--salvage, or `ringtap repair`, keeps what is intact";
	return S_ISDIR(status.st_mode) ? ctf_input_open_with(path, &advised) :
					 dat_input_open(path, &advised);
}

struct input *stored_input_open(const char *path)
{
	return stored_input_open_with(path, &(struct input_options){});
}

/* The newer of the two names that `record` uses. */
const char *stored_default_path(void)
{
	struct stat ctf, dat;

	if (stat("trace.dat", &dat))
		return "trace.ctf";
	if (stat("trace.ctf/kernel", &ctf))
		return "trace.dat";
	if (dat.st_mtim.tv_sec != ctf.st_mtim.tv_sec)
		return dat.st_mtim.tv_sec > ctf.st_mtim.tv_sec ? "trace.dat" :
								 "trace.ctf";
	return dat.st_mtim.tv_nsec > ctf.st_mtim.tv_nsec ? "trace.dat" :
							   "trace.ctf";
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * An output is made under a temporary name, and takes its place only once it is
 * sure to be of use. Nothing but a trace is ever renamed or removed for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sink/destination.h"
#include "trace/dat_format.h"
#include "trace/side_data.h"
#include "util/io.h"
#include "util/log.h"

enum occupant {
	NOTHING,
	EMPTY_DIRECTORY,
	EMPTY_FILE,
	TRACE,
	SOMETHING_ELSE,
};

int parse_output_format(const char *origin, const char *text,
			enum output_format *format)
{
	if (!streq(text, "ctf") && !streq(text, "dat"))
		return fail("%s is '%s'; it takes ctf or dat", origin, text);
	*format = streq(text, "ctf") ? FORMAT_CTF : FORMAT_DAT;
	return 0;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* @path and @format may be unset. A failure is the caller's wrong call. */
int destination_choose(struct destination *dest, const char *path,
		       enum output_format format)
{
	const char *preferred = getenv("RINGTAP_FORMAT");
	size_t length;

	*dest = (struct destination){ .work_fd = -1, .file_fd = -1 };
	if (!path && !format && preferred && *preferred &&
	    parse_output_format("RINGTAP_FORMAT", preferred, &format))
		return -1;
	if (!path && format != FORMAT_DAT && !access("trace.dat", F_OK))
		warning("writing trace.ctf; the trace.dat beside it is older (RINGTAP_FORMAT=dat writes that)");
	if (!path)
		path = format == FORMAT_DAT ? "trace.dat" : "trace.ctf";

	if (!*path)
		return fail("the name of the output is empty");
	if (streq(path, "-") || starts_with(path, "net://"))
		return fail(
			"cannot send a trace to '%s': the output has to be a file or a directory",
			path);

	for (length = strlen(path); length > 1 && path[length - 1] == '/';)
		length--;
	dest->path = xstrndup(path, length);
	dest->format = format;
	if (!format) {
		const char *name = base_name(dest->path);

		dest->format = !fnmatch("*.dat", name, 0) ||
					       !fnmatch("*.dat.*", name, 0) ?
				       FORMAT_DAT :
				       FORMAT_CTF;
	}
	return 0;
}

static bool is_own_entry(const char *name)
{
	static const char *const patterns[] = {
		CTF_METADATA_FILE, ".*.new",	    SIDE_DATA_FOLDER,
		"ring_[0-9]*",	   "direct_[0-9]*",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

static enum occupant examine_directory(const char *path)
{
	char *domain __autofree = xasprintf("%s/" CTF_DOMAIN_FOLDER, path);
	struct strings outer = {}, inner = {};
	enum occupant occupant = SOMETHING_ELSE;
	char **name;

	if (list_directory(AT_FDCWD, path, &outer))
		return SOMETHING_ELSE;
	if (!outer.count)
		occupant = EMPTY_DIRECTORY;
	else if (outer.count == 1 &&
		 !list_directory(AT_FDCWD, domain, &inner) &&
		 strings_have(&inner, SIDE_DATA_FOLDER))
		occupant = TRACE;
	vec_for_each(name, &inner)
		if (!is_own_entry(*name))
			occupant = SOMETHING_ELSE;
	strings_free(&inner);
	strings_free(&outer);
	return occupant;
}

static enum occupant examine(const char *path)
{
	char magic[DAT_MAGIC_SIZE];
	int fd __autoclose = -1;
	struct stat status;

	if (stat(path, &status))
		return lstat(path, &status) ? NOTHING : SOMETHING_ELSE;
	if (S_ISDIR(status.st_mode))
		return examine_directory(path);
	if (!S_ISREG(status.st_mode))
		return SOMETHING_ELSE;
	if (!status.st_size)
		return EMPTY_FILE;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || pread_all(fd, magic, sizeof(magic), 0) ||
	    memcmp(magic, DAT_MAGIC, sizeof(magic)) != 0)
		return SOMETHING_ELSE;
	return TRACE;
}

static int check_place(const struct destination *dest, enum occupant occupant)
{
	char *old __autofree = xasprintf("%s.old", dest->path);

	if (occupant == SOMETHING_ELSE)
		return fail(
			"%s exists and holds something other than a trace; choose another output",
			dest->path);
	if (occupant == EMPTY_DIRECTORY && dest->format == FORMAT_DAT)
		return fail("%s is a directory, and a trace.dat is a file",
			    dest->path);
	if (occupant == TRACE && examine(old) == SOMETHING_ELSE)
		return fail(
			"cannot keep the earlier trace as %s, which holds something else",
			old);
	return 0;
}

/* Makes "@stem.@kind-N" with @create, and returns its file descriptor. */
static int create_unique(const char *stem, const char *kind,
			 int (*create)(int, const char *), char **path)
{
	unsigned int number = getpid();
	int fd;

	for (;; number++) {
		*path = xasprintf("%s.%s-%u", stem, kind, number);
		fd = create(AT_FDCWD, *path);
		if (fd >= 0)
			return fd;
		free(*path);
		*path = NULL;
		if (fd != -EEXIST)
			return fd;
	}
}

/* Makes the work directory, and for a trace.dat the file too. */
int destination_prepare(struct destination *dest, const char *temp_dir)
{
	enum occupant occupant = examine(dest->path);
	char *stem __autofree = NULL;

	if (check_place(dest, occupant))
		return -1;

	if (dest->format == FORMAT_DAT) {
		dest->file_fd = create_unique(dest->path, "new",
					      create_private_file,
					      &dest->file_path);
		if (dest->file_fd < 0)
			return fail_with(dest->file_fd, "cannot write %s",
					 dest->path);
		if (temp_dir)
			stem = xasprintf("%s/%s", temp_dir,
					 base_name(dest->path));
	}

	dest->in_place = occupant == EMPTY_DIRECTORY;
	if (dest->in_place) {
		dest->work_fd = open(dest->path,
				     O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (dest->work_fd < 0)
			return fail_with(errno, "cannot write to %s",
					 dest->path);
		dest->work_path = xstrdup(dest->path);
		return 0;
	}
	dest->work_fd = create_unique(stem ?: dest->path, "ctf",
				      create_private_directory,
				      &dest->work_path);
	if (dest->work_fd < 0)
		return fail_with(dest->work_fd, "cannot write %s",
				 stem ?: dest->path);
	return 0;
}

static int move_into_place(const struct destination *dest, const char *from)
{
	char *old __autofree = xasprintf("%s.old", dest->path);
	enum occupant occupant = examine(dest->path);
	int err = 0;

	if (check_place(dest, occupant))
		return -1;
	if (occupant == TRACE) {
		err = examine(old) == NOTHING ? 0 : remove_tree(old);
		if (err || rename(dest->path, old))
			return fail_with(err ?: errno,
					 "cannot keep the earlier trace as %s",
					 old);
	}
	if ((occupant == EMPTY_FILE && unlink(dest->path)) ||
	    rename(from, dest->path))
		return fail_with(errno, "cannot rename %s to %s", from,
				 dest->path);
	return 0;
}

/* Gives the output its final name. A directory may still be written to. */
int destination_install(struct destination *dest)
{
	char **temporary = dest->format == FORMAT_DAT ? &dest->file_path :
							&dest->work_path;
	int fd = dest->file_fd;

	dest->file_fd = -1;
	if (fd >= 0 && close(fd))
		return fail_with(errno, "cannot write %s", dest->path);
	if (!dest->in_place && move_into_place(dest, *temporary))
		return -1;
	free(*temporary);
	*temporary = NULL;
	return 0;
}

/* Saves the work directory from removal, and returns its name or NULL. */
char *destination_keep_work(struct destination *dest)
{
	char *path = dest->work_path;

	dest->work_path = NULL;
	return path;
}

/* Removes whatever was neither installed nor kept. */
void destination_close(struct destination *dest)
{
	close_fd(&dest->file_fd);
	close_fd(&dest->work_fd);
	if (dest->file_path)
		unlink(dest->file_path);
	if (dest->work_path) {
		char *domain __autofree = xasprintf("%s/" CTF_DOMAIN_FOLDER,
						    dest->work_path);

		remove_tree(dest->in_place ? domain : dest->work_path);
	}
	free(dest->file_path);
	free(dest->work_path);
	free(dest->path);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * An output is written under a temporary name, and gets its final name only
 * when it is known to be usable. To make room for it, ringtap renames or
 * removes only traces and empty files, and never any other data.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "output/destination.h"
#include "output/name_check.h"
#include "output/path_kind.h"
#include "schema/tep_guard.h"
#include "transport/ctf_files.h"
#include "transport/relayd/url.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"
#include "util/path.h"
#include "util/private_file.h"

/* Classifies the argument of -o. NULL means the default output, on disk. */
enum target_kind target_kind_of(const char *output)
{
	if (output && streq(output, "-"))
		return TARGET_PIPE;
	return output && starts_with(output, RELAYD_SCHEME) ? TARGET_COLLECTOR :
							      TARGET_DISK;
}

int parse_output_format(const char *origin, const char *text,
			const struct format **format)
{
	char *names __autofree = format_list_names(", ", " or ");

	*format = format_by_name(text);
	return *format ? 0 :
			 fail("%s is '%s'; it must be %s", origin, text, names);
}

/* If *@format is NULL, sets it from $RINGTAP_FORMAT, or to CTF by default. */
int default_output_format(const struct format **format)
{
	const char *preferred = getenv("RINGTAP_FORMAT");

	if (*format)
		return 0;
	return parse_output_format("RINGTAP_FORMAT",
				   preferred && *preferred ? preferred : "ctf",
				   format);
}

/*
 * Initializes @dest. @path and @format may be NULL, which selects a default.
 * Failure is a usage error. Call destination_close() in either case.
 */
int destination_choose(struct destination *dest, const char *path,
		       const struct format *format,
		       const struct write_options *options)
{
	char *default_path __autofree = NULL;
	size_t length;

	*dest = (struct destination){ .options = *options,
				      .work_fd = -1,
				      .file_fd = -1 };
	if (!path && default_output_format(&format))
		return -1;
	if (!path && format == ctf_format && !access("trace.dat", F_OK))
		warning("writing trace.ctf; the trace.dat beside it is older (RINGTAP_FORMAT=dat writes that)");
	if (!path) {
		default_path = format_default_path(format);
		path = default_path;
	}

	if (!*path)
		return fail("the name of the output is empty");
	if (target_kind_of(path) != TARGET_DISK)
		return fail(
			"only a recording can go to '%s': this output has to be a file or a directory",
			path);

	for (length = strlen(path); length > 1 && path[length - 1] == '/';)
		length--;
	dest->path = xstrndup(path, length);
	dest->format = format ?: format_by_suffix(basename(dest->path));
	if (!format)
		warn_of_misleading_name(dest->path, dest->format);
	return dest->format->check(options);
}

static bool is_being_written(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

static int check_replaceable(const struct destination *dest,
			     enum path_kind kind)
{
	char *old __autofree = xasprintf("%s.old", dest->path);

	if (kind == PATH_OTHER && access(dest->path, R_OK) && errno == EACCES)
		return fail(
			"%s exists, and this user cannot read it; choose another output",
			dest->path);
	if (kind == PATH_OTHER)
		return fail(
			"%s exists and holds something other than a trace; choose another output",
			dest->path);
	if (kind == PATH_EMPTY_DIRECTORY && dest->format != ctf_format)
		return fail("%s is a directory, and %s is a file", dest->path,
			    dest->format->title);
	if (kind == PATH_TRACE && is_being_written(dest->path))
		return fail(
			"another ringtap is writing %s; choose another output",
			dest->path);
	if (kind == PATH_TRACE && path_kind_of(old) == PATH_OTHER)
		return fail(
			"cannot keep the earlier trace as %s, which holds something else",
			old);
	return 0;
}

/*
 * Calls @create to create "@stem.@kind-N", where N is the first free number
 * from the pid up. Returns a file descriptor and sets @path, or returns a
 * negative errno. mkostemp() and mkdtemp() would put random letters in a name
 * that the user may see, and would not set the owner.
 */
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

/*
 * Creates the work directory. For a format other than CTF, also creates the
 * temporary output file, and puts the work directory in @temp_dir if that is
 * set.
 */
int destination_prepare(struct destination *dest, const char *temp_dir)
{
	enum path_kind kind = path_kind_of(dest->path);
	char *stem __autofree = NULL;

	if (check_replaceable(dest, kind))
		return -1;

	if (dest->format != ctf_format) {
		dest->file_fd = create_unique(dest->path, "new",
					      create_private_file,
					      &dest->file_path);
		if (dest->file_fd < 0)
			return fail_with(dest->file_fd, "cannot write %s",
					 dest->path);
		if (temp_dir && *temp_dir)
			stem = xasprintf("%s/%s", temp_dir,
					 basename(dest->path));
	}

	dest->in_place = kind == PATH_EMPTY_DIRECTORY;
	if (dest->in_place) {
		dest->work_fd = open(dest->path,
				     O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (dest->work_fd < 0)
			return fail_with(errno, "cannot write to %s",
					 dest->path);
		dest->work_path = xstrdup(dest->path);
		flock(dest->work_fd, LOCK_EX | LOCK_NB);
		return 0;
	}
	dest->work_fd = create_unique(stem ?: dest->path, "ctf",
				      create_private_directory,
				      &dest->work_path);
	if (dest->work_fd < 0)
		return fail_with(dest->work_fd, "cannot write %s",
				 stem ?: dest->path);
	flock(dest->work_fd, LOCK_EX | LOCK_NB);
	return 0;
}

/*
 * Renames an existing trace to PATH.old. This can be slow, because it first
 * removes the previous PATH.old.
 */
int destination_make_room(const struct destination *dest)
{
	char *old __autofree = xasprintf("%s.old", dest->path);
	enum path_kind kind = path_kind_of(dest->path);
	int err = 0;

	if (dest->in_place)
		return 0;
	if (check_replaceable(dest, kind))
		return -1;
	if (kind == PATH_TRACE) {
		err = path_kind_of(old) == PATH_MISSING ? 0 : remove_tree(old);
		if (err || rename(dest->path, old))
			return fail_with(err ?: errno,
					 "cannot keep the earlier trace as %s",
					 old);
	}
	if (kind == PATH_EMPTY_FILE && unlink(dest->path))
		return fail_with(errno, "cannot replace %s", dest->path);
	return 0;
}

/* Converts @input to the output format. Call destination_install() next. */
int destination_write(const struct destination *dest, struct input *input,
		      struct written *written)
{
	int fd = dest->format == ctf_format ? dest->work_fd : dest->file_fd;
	int err;

	tep_guard_set_leftovers(dest->file_path, dest->work_path);
	err = dest->format->write(input, fd, dest->path, &dest->options,
				  written);
	tep_guard_set_leftovers(NULL, NULL);
	return err;
}

/*
 * Gives the output its final name. The caller may continue to write to a CTF
 * directory afterwards.
 */
int destination_install(struct destination *dest)
{
	char **temporary = dest->format != ctf_format ? &dest->file_path :
							&dest->work_path;
	/* Check for disk errors now, before the source data is removed. */
	int err = dest->file_fd < 0 ? 0 : close_written(dest->file_fd, true);

	dest->file_fd = -1;
	if (err)
		return fail_with(err, "cannot write %s", dest->path);
	if (destination_make_room(dest))
		return -1;
	if (!dest->in_place && rename(*temporary, dest->path))
		return fail_with(errno, "cannot rename %s to %s", *temporary,
				 dest->path);
	free(*temporary);
	*temporary = NULL;
	return 0;
}

/*
 * Keeps destination_close() from removing the work directory. Returns its path,
 * which the caller must free, or NULL if there is none.
 */
char *destination_keep_work(struct destination *dest)
{
	char *path = dest->work_path;

	dest->work_path = NULL;
	return path;
}

/* Logs the command that opens the trace, with the path quoted for a shell. */
void destination_print_viewer(const struct destination *dest)
{
	bool is_ctf = dest->format == ctf_format;
	bool needs_ringtap = is_ctf &&
			     dest->options.compression == COMPRESSION_ZSTD;
	struct buf line __autobuf = {};

	if (needs_ringtap)
		note("it is compressed; `ringtap convert` makes a plain copy for CTF readers");
	else if (is_ctf && dest->options.ctf_version == 2)
		note("CTF 2 needs babeltrace 2.1 or later");
	buf_puts(&line,
		 needs_ringtap ? "ringtap report" : dest->format->viewer);
	buf_add_shell_path(&line, dest->path);
	note("open it with: %s", line.data);
}

static void remove_work_directory(const struct destination *dest)
{
	struct strings names = {};
	char **name;

	if (!dest->in_place) {
		remove_tree(dest->work_path);
		return;
	}

	list_directory(dest->work_fd, ".", &names);
	vec_for_each(name, &names) {
		char *path __autofree = xasprintf("%s/%s", dest->work_path,
						  *name);

		if (streq(*name, CTF_DOMAIN_FOLDER) ||
		    streq(*name, CTF_INSTANCES_FOLDER) || is_chunk_name(*name))
			remove_tree(path);
	}
	strings_free(&names);
}

/* Frees @dest, and removes temporary files that were not installed or kept. */
void destination_close(struct destination *dest)
{
	close_fd(&dest->file_fd);
	if (dest->file_path)
		unlink(dest->file_path);
	if (dest->work_path)
		remove_work_directory(dest);
	close_fd(&dest->work_fd);
	free(dest->file_path);
	free(dest->work_path);
	free(dest->path);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * An output is made under a temporary name, and takes its place only once it is
 * sure to be of use. Nothing but a trace is ever renamed or removed for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "output/destination.h"
#include "output/path_kind.h"
#include "transport/ctf_files.h"
#include "transport/relayd/url.h"
#include "util/io.h"
#include "util/log.h"
#include "util/path.h"

/* @output may be NULL. */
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
			 fail("%s is '%s'; it takes %s", origin, text, names);
}

/* Sets a @format that is unset to RINGTAP_FORMAT, or else to CTF. */
int default_output_format(const struct format **format)
{
	const char *preferred = getenv("RINGTAP_FORMAT");

	if (*format)
		return 0;
	return parse_output_format("RINGTAP_FORMAT",
				   preferred && *preferred ? preferred : "ctf",
				   format);
}

/* @path and @format may be unset. A failure is the caller's wrong call. */
int destination_choose(struct destination *dest, const char *path,
		       const struct format *format)
{
	char *default_path __autofree = NULL;
	size_t length;

	*dest = (struct destination){ .work_fd = -1, .file_fd = -1 };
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
	dest->format = format ?: format_by_suffix(base_name(dest->path));
	return 0;
}

static bool is_being_written(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

static int check_place(const struct destination *dest, enum path_kind kind)
{
	char *old __autofree = xasprintf("%s.old", dest->path);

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

/* Makes the work directory, and the output file for any format but CTF. */
int destination_prepare(struct destination *dest, const char *temp_dir)
{
	enum path_kind kind = path_kind_of(dest->path);
	char *stem __autofree = NULL;

	if (check_place(dest, kind))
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
					 base_name(dest->path));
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

/* Moves an earlier trace aside, which takes long if an older one has to go. */
int destination_make_room(const struct destination *dest)
{
	char *old __autofree = xasprintf("%s.old", dest->path);
	enum path_kind kind = path_kind_of(dest->path);
	int err = 0;

	if (dest->in_place)
		return 0;
	if (check_place(dest, kind))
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

/* Converts @input to the output. destination_install() must follow. */
int destination_write(const struct destination *dest, struct input *input,
		      struct written *written)
{
	int fd = dest->format == ctf_format ? dest->work_fd : dest->file_fd;

	return dest->format->write(input, fd, dest->path, written);
}

/* Gives the output its final name. A directory may still be written to. */
int destination_install(struct destination *dest)
{
	char **temporary = dest->format != ctf_format ? &dest->file_path :
							&dest->work_path;
	/* The disk must have taken it before its source is removed. */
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

/* Saves the work directory from removal, and returns its name or NULL. */
char *destination_keep_work(struct destination *dest)
{
	char *path = dest->work_path;

	dest->work_path = NULL;
	return path;
}

/* Says how to look at it, in words that a shell takes. */
void destination_print_viewer(const struct destination *dest)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,./:=@_-";
	bool needs_quotes = dest->path[strspn(dest->path, plain)];
	struct buf word __autobuf = {};
	const char *c;

	buf_printf(&word, "%s%s", needs_quotes ? "'" : "",
		   *dest->path == '-' ? "./" : "");
	for (c = dest->path; *c; c++)
		if (*c == '\'')
			buf_puts(&word, "'\\''");
		else
			buf_add(&word, c, 1);
	note("open it with: %s %s%s", dest->format->viewer, word.data,
	     needs_quotes ? "'" : "");
}

static void remove_work(const struct destination *dest)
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

/* Removes whatever was neither installed nor kept. */
void destination_close(struct destination *dest)
{
	close_fd(&dest->file_fd);
	if (dest->file_path)
		unlink(dest->file_path);
	if (dest->work_path)
		remove_work(dest);
	close_fd(&dest->work_fd);
	free(dest->file_path);
	free(dest->work_path);
	free(dest->path);
}

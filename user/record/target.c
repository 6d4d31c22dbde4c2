// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "format/ctf/reader.h"
#include "format/dat/writer.h"
#include "ftrace/tracefs.h"
#include "record/target.h"
#include "transport/directory.h"
#include "transport/pipe_store.h"
#include "transport/relayd/store.h"
#include "util/io.h"
#include "util/log.h"

/* @output and @format may be unset. A failure is the caller's wrong call. */
int target_choose(struct target *target, const char *output,
		  enum output_format format)
{
	*target = (struct target)NO_TARGET;
	target->kind = target_kind_of(output);
	if (target->kind == TARGET_DISK) {
		int err = destination_choose(&target->dest, output, format);

		target->label = target->dest.path;
		return err;
	}

	if (format == FORMAT_DAT)
		return fail(
			"-o %s carries CTF; `ringtap convert` makes a trace.dat of it at the other end",
			output);
	target->dest.format = FORMAT_CTF;
	if (target->kind == TARGET_COLLECTOR) {
		target->label = output;
		return relayd_check_url(output);
	}
	target->label = "standard output";
	target->pipe_fd = pipe_take_stdout();
	return target->pipe_fd < 0 ? -1 : 0;
}

int target_prepare(struct target *target, const char *temp_dir)
{
	return target->kind == TARGET_DISK ?
		       destination_prepare(&target->dest, temp_dir) :
		       0;
}

/* The last two are for a collector. Returns NULL after a message. */
struct store *target_open_store(struct target *target, const char *name,
				u64 live_ns)
{
	int pipe_fd = target->pipe_fd;

	if (target->kind == TARGET_DISK)
		return directory_store_open(target->dest.work_fd,
					    target->label);
	if (target->kind == TARGET_COLLECTOR)
		return relayd_store_open(target->label, name, live_ns);
	target->pipe_fd = -1;
	return pipe_store_open(pipe_fd);
}

/* Gives a CTF directory its name. It may still be written to. */
static bool is_ctf_on_disk(const struct target *target)
{
	return target->kind == TARGET_DISK && target->dest.format == FORMAT_CTF;
}

/* The slow part of target_publish(), for a caller that wants it done first. */
int target_make_room(struct target *target)
{
	return is_ctf_on_disk(target) ? destination_make_room(&target->dest) :
					0;
}

int target_publish(struct target *target)
{
	return is_ctf_on_disk(target) ? destination_install(&target->dest) : 0;
}

/* If one is wanted, from the finished CTF trace of this kernel. */
int target_make_dat(struct target *target, u64 *bytes)
{
	struct destination *dest = &target->dest;
	struct input *input;
	struct stat status;
	int err;

	if (dest->format != FORMAT_DAT)
		return 0;
	input = ctf_input_open(dest->work_path);
	if (!input)
		return -1;

	/* A trace.dat always has them. */
	if (!input->trace.texts[TEXT_KALLSYMS].size)
		tracefs_read_symbols(&input->trace);
	err = dat_write(input, dest->file_fd, dest->path);
	input->close(input);
	if (!fstat(dest->file_fd, &status))
		*bytes = status.st_size;
	return err ?: destination_install(dest);
}

/* After a failure. */
void target_keep_remains(struct target *target)
{
	char *kept __autofree = destination_keep_work(&target->dest);

	if (target->kind == TARGET_DISK)
		warning("the recording is not complete; what there is of it is the CTF trace %s",
			kept ?: target->label);
}

void target_print_viewer(const struct target *target)
{
	if (target->kind == TARGET_DISK)
		destination_print_viewer(&target->dest);
}

void target_close(struct target *target)
{
	close_fd(&target->pipe_fd);
	destination_close(&target->dest);
}

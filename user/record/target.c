// SPDX-License-Identifier: GPL-2.0-only
#include "record/extra_symbols.h"
#include "record/target.h"
#include "transport/directory.h"
#include "transport/pipe_store.h"
#include "transport/relayd/store.h"
#include "util/io.h"
#include "util/log.h"

static int check_for_collector(const struct write_options *options)
{
	if (options->compression == COMPRESSION_ZSTD)
		return fail(
			"--compression zstd cannot go to a collector, which takes only plain packets; use -o - or a directory");
	if (options->ctf_version == 2)
		return fail(
			"--ctf-version 2 cannot go to a collector, because ringtap speaks the protocol for CTF 1.8; `ringtap convert --ctf-version 2` changes the stored trace");
	return 0;
}

/* @output and @format may be NULL. Failure is a usage error. */
int target_choose(struct target *target, const char *output,
		  const struct format *format,
		  const struct write_options *options)
{
	*target = (struct target)NO_TARGET;
	target->kind = target_kind_of(output);
	if (target->kind == TARGET_DISK) {
		int err = destination_choose(&target->dest, output, format,
					     options);

		target->label = target->dest.path;
		return err;
	}

	if (format && format != ctf_format)
		return fail(
			"-o %s carries CTF; `ringtap convert` can turn it into %s at the receiving end",
			output, format->title);
	target->dest.format = ctf_format;
	target->dest.options = *options;
	if (ctf_format->check(options))
		return -1;
	if (target->kind == TARGET_COLLECTOR) {
		target->label = output;
		return check_for_collector(options) ?: relayd_check_url(output);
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

/*
 * Only a collector uses @name and @live_ns. On failure, this logs an error and
 * returns NULL.
 */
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
	return pipe_store_open(pipe_fd, target->dest.options.compression ==
						COMPRESSION_ZSTD);
}

bool target_is_ctf_directory(const struct target *target)
{
	return target->kind == TARGET_DISK && target->dest.format == ctf_format;
}

/*
 * Moves an earlier trace out of the way, which can be slow. target_publish()
 * does this too, so call it only to get the slow part done in advance.
 */
int target_make_room(struct target *target)
{
	return target_is_ctf_directory(target) ?
		       destination_make_room(&target->dest) :
		       0;
}

/* Gives a CTF directory its final name. Writing may continue afterwards. */
int target_publish(struct target *target)
{
	return target_is_ctf_directory(target) ?
		       destination_install(&target->dest) :
		       0;
}

/*
 * If the output is not CTF, converts the finished CTF trace and sets *@bytes to
 * the size of the result. The trace must be from the running kernel.
 */
int target_convert(struct target *target, u64 *bytes)
{
	struct destination *dest = &target->dest;
	struct written written = {};
	struct input *input;
	int err;

	if (dest->format == ctf_format)
		return 0;
	input = ctf_format->open(dest->work_path, &(struct input_options){});
	if (!input)
		return -1;

	add_extra_symbols(&input->trace, dest, dest->work_path);
	err = destination_write(dest, input, &written);
	input->close(input);
	*bytes = written.bytes;
	return err ?: destination_install(dest);
}

/* After a failure, keeps the incomplete trace and reports where it is. */
void target_keep_partial(struct target *target)
{
	char *kept __autofree = destination_keep_work(&target->dest);

	if (target->kind == TARGET_DISK)
		warning("the recording is not complete; the events so far are in the CTF trace %s",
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

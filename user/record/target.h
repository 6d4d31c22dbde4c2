/* SPDX-License-Identifier: GPL-2.0-only */
/* The output that -o names: a path on disk, standard output or a collector. */
#ifndef RINGTAP_RECORD_TARGET_H
#define RINGTAP_RECORD_TARGET_H

#include "output/destination.h"
#include "transport/store.h"

/**
 * struct target - an output
 * @kind: disk, pipe or collector
 * @label: the output's name in messages
 * @pipe_fd: standard output, until a store takes ownership of it; otherwise -1
 * @dest: the path on disk; for the other kinds, only its format is set
 *
 * The functions below are listed in the order in which they are called.
 */
struct target {
	enum target_kind kind;
	const char *label;
	int pipe_fd;
	struct destination dest;
};

#define NO_TARGET                                                      \
	{                                                              \
		.pipe_fd = -1, .dest = {.work_fd = -1, .file_fd = -1 } \
	}

int target_choose(struct target *target, const char *output,
		  const struct format *format,
		  const struct write_options *options);
int target_prepare(struct target *target, const char *temp_dir);
struct store *target_open_store(struct target *target, const char *name,
				u64 live_ns);
bool target_is_ctf_directory(const struct target *target);
int target_make_room(struct target *target);
int target_publish(struct target *target);
int target_convert(struct target *target, u64 *bytes);
void target_keep_partial(struct target *target);
void target_print_viewer(const struct target *target);
void target_close(struct target *target);

#endif /* RINGTAP_RECORD_TARGET_H */

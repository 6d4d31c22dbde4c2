/* SPDX-License-Identifier: GPL-2.0-only */
/* What -o names: a place on disk, standard output, or a collector. */
#ifndef RINGTAP_RECORD_TARGET_H
#define RINGTAP_RECORD_TARGET_H

#include "output/destination.h"
#include "transport/store.h"

/**
 * struct target - an output; the functions come in the order of their use
 * @kind: which
 * @label: what messages call it
 * @pipe_fd: standard output, until a store takes it
 * @dest: the place on disk; for the other kinds it has only a format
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
		  const struct format *format);
int target_prepare(struct target *target, const char *temp_dir);
struct store *target_open_store(struct target *target, const char *name,
				u64 live_ns);
bool target_is_ctf_directory(const struct target *target);
int target_make_room(struct target *target);
int target_publish(struct target *target);
int target_convert(struct target *target, u64 *bytes);
void target_keep_remains(struct target *target);
void target_print_viewer(const struct target *target);
void target_close(struct target *target);

#endif /* RINGTAP_RECORD_TARGET_H */

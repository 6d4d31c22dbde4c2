/* SPDX-License-Identifier: GPL-2.0-only */
/* Creates an output trace on disk, and keeps the previous trace as PATH.old. */
#ifndef RINGTAP_OUTPUT_DESTINATION_H
#define RINGTAP_OUTPUT_DESTINATION_H

#include "format/format.h"

/* The kinds of output that -o can name. Only TARGET_DISK uses a destination. */
enum target_kind {
	TARGET_DISK,
	TARGET_PIPE,
	TARGET_COLLECTOR,
};

/**
 * struct destination - an output trace on disk
 * @path: the final path
 * @format: the output format
 * @options: the variant of that format
 * @work_path: the directory in which CTF is written. For CTF output,
 *             destination_install() renames it to @path. For other formats, it
 *             holds temporary data.
 * @work_fd: the descriptor of that directory
 * @in_place: @path was an empty directory, and is used as @work_path
 * @file_path: for a format other than CTF, the temporary output file, which
 *             destination_install() renames to @path
 * @file_fd: the descriptor of that file, or -1
 */
struct destination {
	char *path;
	const struct format *format;
	struct write_options options;
	char *work_path;
	int work_fd;
	bool in_place;
	char *file_path;
	int file_fd;
};

enum target_kind target_kind_of(const char *output);
int parse_output_format(const char *origin, const char *text,
			const struct format **format);
int default_output_format(const struct format **format);
int destination_choose(struct destination *dest, const char *path,
		       const struct format *format,
		       const struct write_options *options);
int destination_prepare(struct destination *dest, const char *temp_dir);
int destination_make_room(const struct destination *dest);
int destination_write(const struct destination *dest, struct input *input,
		      struct written *written);
int destination_install(struct destination *dest);
char *destination_keep_work(struct destination *dest);
void destination_print_viewer(const struct destination *dest);
void destination_close(struct destination *dest);

#endif /* RINGTAP_OUTPUT_DESTINATION_H */

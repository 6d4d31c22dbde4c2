/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a trace goes, and what becomes of the one that was there. */
#ifndef RINGTAP_OUTPUT_DESTINATION_H
#define RINGTAP_OUTPUT_DESTINATION_H

#include "format/format.h"

/* What the name of an output stands for. Only the first has a destination. */
enum target_kind {
	TARGET_DISK,
	TARGET_PIPE,
	TARGET_COLLECTOR,
};

/**
 * struct destination - the place of an output
 * @path: its final name
 * @format: its format
 * @work_path: a directory for CTF, until destination_install() or for good
 * @work_fd: that directory
 * @in_place: @path was an empty directory, and is @work_path
 * @file_path: the output of any other format, until destination_install()
 * @file_fd: that file
 */
struct destination {
	char *path;
	const struct format *format;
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
		       const struct format *format);
int destination_prepare(struct destination *dest, const char *temp_dir);
int destination_make_room(const struct destination *dest);
int destination_write(const struct destination *dest, struct input *input,
		      struct written *written);
int destination_install(struct destination *dest);
char *destination_keep_work(struct destination *dest);
void destination_print_viewer(const struct destination *dest);
void destination_close(struct destination *dest);

#endif /* RINGTAP_OUTPUT_DESTINATION_H */

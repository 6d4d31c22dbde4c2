/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the sections of a version 7 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_SECTIONS_H
#define RINGTAP_FORMAT_DAT_SECTIONS_H

#include "format/dat/file.h"

/* @title is the offset of the section's name among the file's strings. */
struct dat_section {
	u32 id;
	bool is_compressed;
	u32 title;
	u64 size;
};

struct dat_section dat_take_section(struct scanner *in);
struct scanner dat_open_section(struct dat_file *file, u64 offset, u32 id,
				struct buf *plain);
int dat_sections_read(struct scanner *in);

#endif /* RINGTAP_FORMAT_DAT_SECTIONS_H */

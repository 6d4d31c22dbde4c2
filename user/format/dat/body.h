/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the body of a trace.dat to its file, and compresses the pages. */
#ifndef RINGTAP_FORMAT_DAT_BODY_H
#define RINGTAP_FORMAT_DAT_BODY_H

#include "format/dat/header_writer.h"

/**
 * struct dat_body - the output file of a trace.dat
 * @fd: the file, open for reading and writing
 * @label: its name in messages
 * @page_size: the size of a page
 * @layout: what has been written so far
 * @compressor: for the pages
 * @chunks: a buffer for compressed pages
 * @cpu: the CPU that is being written; its size is 0 until its first page
 * @nr_chunks: the number of chunks of that CPU
 */
struct dat_body {
	int fd;
	const char *label;
	u32 page_size;
	struct dat_layout layout;
	struct dat_compressor compressor;
	struct dat_bytes chunks;
	struct cpu_place cpu;
	u32 nr_chunks;
};

/* These return 0, or -1 after a message. */
int dat_body_write_at(struct dat_body *body, const struct buf *data,
		      u64 offset);
int dat_body_add_pages(struct dat_body *body, const struct buf *pages);
int dat_body_end_cpu(struct dat_body *body, u32 instance, u32 cpu);
int dat_body_move(struct dat_body *body, u64 start);

#endif /* RINGTAP_FORMAT_DAT_BODY_H */

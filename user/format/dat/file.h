/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace.dat being read, and the taking apart of its bytes. */
#ifndef RINGTAP_FORMAT_DAT_FILE_H
#define RINGTAP_FORMAT_DAT_FILE_H

#include "format/dat/times.h"
#include "model/input.h"

/* Limits, beside those of trace.h. Documentation/convert.rst has them all. */
#define DAT_MAX_NAME_SIZE 256
#define DAT_MAX_ITEMS 131072
#define DAT_MAX_HEADER_SIZE (512 * MIB)
#define DAT_MAX_BUFFERED (1024 * MIB)

enum dat_compression {
	DAT_PLAIN,
	DAT_ZSTD,
	DAT_ZLIB,
};

/**
 * struct dat_extent - where the pages of one CPU are
 * @instance: see &packet_source.instance
 * @cpu: which
 * @offset: in the file
 * @size: in the file
 * @page_size: of that instance
 * @is_compressed: they are a count, and as many chunks
 * @is_cut: there were more, and that has been reported
 */
struct dat_extent {
	u32 instance;
	u32 cpu;
	u64 offset;
	u64 size;
	u32 page_size;
	bool is_compressed;
	bool is_cut;
};

/**
 * struct dat_file - one file
 * @input: gets what it says of its trace
 * @fd: the file
 * @path: its name
 * @size: its size
 * @version: 6 or 7
 * @compression: of the sections that have any
 * @zstd: the library's state, once it is needed
 * @packed: compressed bytes on their way
 * @header_size: bytes taken so far that are not pages, once decompressed
 * @nr_items: formats, systems, sections and options so far
 * @nr_skipped: things that were skipped with a warning
 * @has_clock: in version 6, a clock follows each table of CPUs
 * @buffers: in version 6, the offset of each instance's table
 * @extents: those that are not empty
 * @times: what the options say of timestamps
 */
struct dat_file {
	struct input input;
	int fd;
	char *path;
	u64 size;
	u32 version;
	enum dat_compression compression;
	void *zstd;
	struct buf packed;
	u64 header_size;
	u32 nr_items;
	u32 nr_skipped;
	bool has_clock;
	VEC(u64) buffers;
	VEC(struct dat_extent) extents;
	struct dat_times times;
};

/**
 * struct scanner - a place in the file, or in bytes that came from it
 * @file: the file
 * @memory: those bytes, or NULL
 * @offset: of what comes next
 * @end: of what there is
 * @origin: where in the file @memory came from; see also take_compressed()
 * @fault: why it failed, if it has. From then on it reads as zeros.
 */
struct scanner {
	struct dat_file *file;
	const char *memory;
	u64 offset;
	u64 end;
	u64 origin;
	const char *fault;
};

struct scanner scan_file(struct dat_file *file, u64 offset);
struct scanner scan_memory(struct dat_file *file, const struct buf *bytes,
			   u64 origin);
u64 scan_place(const struct scanner *in);
void scan_reject(struct scanner *in, const char *fault);
int scan_fail(const struct scanner *in);
int scan_damage(const struct scanner *in);
bool scan_another(struct scanner *in);

void take(struct scanner *in, void *data, size_t size);
u64 take_number(struct scanner *in, size_t size);
void take_bytes(struct scanner *in, u64 size, struct buf *bytes);
void take_text(struct scanner *in, size_t length_size, struct buf *text);
void take_name(struct scanner *in, char name[DAT_MAX_NAME_SIZE]);
void take_compressed(struct scanner *in, u64 limit, struct buf *plain);

void dat_skip(struct dat_file *file, const char *format, ...) __printf(2, 3);
void dat_file_free(struct dat_file *file);

#endif /* RINGTAP_FORMAT_DAT_FILE_H */

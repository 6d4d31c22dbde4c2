/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a trace.dat that is being read, and a bounds-checked scanner. */
#ifndef RINGTAP_FORMAT_DAT_FILE_H
#define RINGTAP_FORMAT_DAT_FILE_H

#include "format/dat/constants.h"
#include "format/dat/times.h"
#include "model/input.h"

/* model/trace.h has more limits. Documentation/convert.rst lists them all. */
#define DAT_MAX_NAME_SIZE 256
#define DAT_MAX_ITEMS 131072
#define DAT_MAX_HEADER_SIZE (512 * MIB)
#define DAT_MAX_BUFFERED (1024 * MIB)

/**
 * struct dat_extent - the range of the file that holds one CPU's pages
 * @instance: see &packet_source.instance
 * @cpu: the CPU's number
 * @offset: the start of the range
 * @size: the size of the range
 * @page_size: the instance's page size
 * @is_compressed: the range holds a count, followed by that many compressed
 *                 chunks
 * @is_truncated: the file ends before the CPU's last page; the damage has
 *                already been reported
 */
struct dat_extent {
	u32 instance;
	u32 cpu;
	u64 offset;
	u64 size;
	u32 page_size;
	bool is_compressed;
	bool is_truncated;
};

/**
 * struct dat_file - a trace.dat that is being read
 * @input: receives the description of the trace
 * @fd: the open file
 * @path: the file's name
 * @size: the file's size
 * @version: 6 or 7
 * @is_foreign: It has the other byte order. &trace.is_foreign begins the same, but
 *              a conversion may change that.
 * @compression: the algorithm of the compressed sections
 * @zstd: libzstd's context, allocated on first use
 * @packed: a buffer for the compressed block being read
 * @header_size: the decompressed size of all data read so far, except pages
 * @nr_items: the number of formats, systems, sections and options read so far
 * @nr_skipped: the number of warnings from dat_skip(), printed or not
 * @nr_bad_formats: the number of formats that were skipped
 * @has_clock: an option names the clock; in version 6, it also follows each table of CPUs
 * @buffers: in version 6, the offset of each instance's table
 * @extents: the extents that are not empty
 * @top_cpus: the extents of the top instance, empty ones too, indexed by CPU
 * @times: the timestamp corrections from the options
 */
struct dat_file {
	struct input input;
	int fd;
	char *path;
	u64 size;
	u32 version;
	bool is_foreign;
	enum dat_compression compression;
	void *zstd;
	struct buf packed;
	u64 header_size;
	u32 nr_items;
	u32 nr_skipped;
	u32 nr_bad_formats;
	bool has_clock;
	VEC(u64) buffers;
	VEC(struct dat_extent) extents;
	VEC(struct dat_extent) top_cpus;
	struct dat_times times;
};

/**
 * struct scanner - a read position in the file, or in a copy of a part of it
 * @file: the file
 * @memory: the copy, or NULL to read from the file
 * @offset: the position of the next read
 * @end: the position at which the data ends
 * @origin: the file offset that @memory came from; see also take_compressed()
 * @fault: the first error, or NULL. After an error, every read returns zeros.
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
bool scan_next_item(struct scanner *in);

void take(struct scanner *in, void *data, size_t size);
u64 take_number(struct scanner *in, size_t size);
void take_bytes(struct scanner *in, u64 size, struct buf *bytes);
void take_text(struct scanner *in, size_t length_size, struct buf *text);
void take_name(struct scanner *in, char name[DAT_MAX_NAME_SIZE]);
void take_compressed(struct scanner *in, u64 limit, struct buf *plain);

void dat_skip(struct dat_file *file, const char *format, ...) __printf(2, 3);
void dat_file_free(struct dat_file *file);

#endif /* RINGTAP_FORMAT_DAT_FILE_H */

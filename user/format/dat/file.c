// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "format/dat/file.h"
#include "model/swap.h"
#include "util/io.h"
#include "util/log.h"

#define MAX_SKIP_WARNINGS 10
#define ZLIB_MAX_RATIO 1032

struct scanner scan_file(struct dat_file *file, u64 offset)
{
	struct scanner in = { file, NULL, offset, max_u64(offset, file->size) };

	if (offset > file->size)
		in.fault = "the file is cut short";
	return in;
}

struct scanner scan_memory(struct dat_file *file, const struct buf *bytes,
			   u64 origin)
{
	return (struct scanner){ file, buf_text(bytes), 0, bytes->size,
				 origin };
}

/* Returns the file offset to show in a message. */
u64 scan_place(const struct scanner *in)
{
	return in->memory ? in->origin : in->offset;
}

void scan_reject(struct scanner *in, const char *fault)
{
	in->fault = in->fault ?: fault;
}

/*
 * Reports the fault of @in, if any, as a fatal error. Use this for a part of
 * the file that is essential. Returns 0 or -1.
 */
int scan_fail(const struct scanner *in)
{
	return in->fault ? fail("%s cannot be read at offset %llu: %s",
				in->file->path, scan_place(in), in->fault) :
			   0;
}

/* Like scan_fail(), but for a part of the file that --salvage can skip. */
int scan_damage(const struct scanner *in)
{
	return in->fault ?
		       input_damage(&in->file->input,
				    "%s is damaged at offset %llu: %s",
				    in->file->path, scan_place(in), in->fault) :
		       0;
}

/*
 * Call this in each iteration of a loop whose count comes from the file.
 * Returns false after a fault, or if the file has too many items.
 */
bool scan_next_item(struct scanner *in)
{
	if (++in->file->nr_items > DAT_MAX_ITEMS)
		scan_reject(
			in,
			"it is past the limit of 131072 formats, systems, sections and options");
	return !in->fault;
}

static bool has_left(struct scanner *in, u64 size)
{
	if (size > in->end - in->offset)
		scan_reject(in, in->memory || in->end < in->file->size ?
					"a part is shorter than its content" :
					"the file is cut short");
	return !in->fault;
}

void take(struct scanner *in, void *data, size_t size)
{
	int err = 0;

	if (has_left(in, size) && in->memory)
		memcpy(data, in->memory + in->offset, size);
	else if (!in->fault)
		err = pread_all(in->file->fd, data, size, in->offset);
	if (err)
		scan_reject(in, err == -ENODATA ? "the file has shrunk" :
						  strerror(-err));
	if (in->fault)
		memset(data, 0, size);
	else
		in->offset += size;
}

u64 take_number(struct scanner *in, size_t size)
{
	u8 bytes[sizeof(u64)];

	take(in, bytes, size);
	if (in->file->is_foreign)
		swap_bytes(bytes, size);
	return load_number(bytes, size);
}

/*
 * Reads header data, which counts towards DAT_MAX_HEADER_SIZE. Do not use this
 * for pages.
 */
void take_bytes(struct scanner *in, u64 size, struct buf *bytes)
{
	if (has_left(in, size) && size > MAX_TEXT_SIZE)
		scan_reject(in, "a text is past the limit of 256 MiB");
	if (!in->fault && (in->file->header_size += size) > DAT_MAX_HEADER_SIZE)
		scan_reject(in, "the texts are past the limit of 512 MiB");
	buf_resize(bytes, in->fault ? 0 : size);
	take(in, bytes->data, bytes->size);
}

void take_text(struct scanner *in, size_t length_size, struct buf *text)
{
	take_bytes(in, take_number(in, length_size), text);
}

void take_name(struct scanner *in, char name[DAT_MAX_NAME_SIZE])
{
	size_t length = 0;

	do {
		if (length == DAT_MAX_NAME_SIZE - 1)
			scan_reject(in, "a name has no end");
		take(in, name + length, 1);
	} while (name[length++]);
}

/*
 * Appends @size decompressed bytes to @plain. @size comes from the file, so it
 * is checked, where possible, before the memory is allocated.
 */
static bool decompress(struct dat_file *file, size_t size, struct buf *plain)
{
	const struct buf *packed = &file->packed;
	size_t start = plain->size;
	unsigned long actual_size = size;

	if (file->compression == DAT_ZLIB) {
		if (size / ZLIB_MAX_RATIO > packed->size ||
		    uncompress((u8 *)buf_reserve(plain, size), &actual_size,
			       (const u8 *)packed->data, packed->size) != Z_OK)
			return false;
	} else {
		u64 claimed = ZSTD_getFrameContentSize(packed->data,
						       packed->size);

		file->zstd = file->zstd ?: ZSTD_createDCtx();
		if (!file->zstd ||
		    (claimed != size && claimed != ZSTD_CONTENTSIZE_UNKNOWN))
			return false;
		actual_size = ZSTD_decompressDCtx(file->zstd,
						  buf_reserve(plain, size),
						  size, packed->data,
						  packed->size);
	}
	buf_resize(plain, actual_size == size ? start + size : start);
	return actual_size == size;
}

/*
 * Decompresses one block and appends it to @plain. After a fault, @in stays at
 * the start of the block. If only the compressed data is bad, @in->origin is
 * set to the end of the block, so that the caller can skip it.
 */
void take_compressed(struct scanner *in, u64 limit, struct buf *plain)
{
	struct dat_file *file = in->file;
	u64 start = in->offset;
	u64 packed_size = take_number(in, sizeof(u32));
	u64 size = take_number(in, sizeof(u32));

	if (file->compression == DAT_PLAIN)
		scan_reject(
			in,
			"a section is compressed, but the file names no compression algorithm");
	if (has_left(in, packed_size) &&
	    (size > limit || packed_size > 2 * limit))
		scan_reject(in, "a compressed block is past the limit on size");
	buf_resize(&file->packed, in->fault ? 0 : packed_size);
	take(in, file->packed.data, file->packed.size);
	if (!in->fault && size && !decompress(file, size, plain)) {
		in->fault = "a block does not decompress";
		in->origin = in->offset;
	}
	if (in->fault)
		in->offset = start;
}

/*
 * Warns about input that is skipped or changed, but does not count as damage.
 */
void dat_skip(struct dat_file *file, const char *format, ...)
{
	char text[512];
	va_list args;

	if (file->input.options.is_silent)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (++file->nr_skipped <= MAX_SKIP_WARNINGS)
		warning("%s: %s", file->path, text);
	if (file->nr_skipped == MAX_SKIP_WARNINGS + 1)
		warning("%s: further warnings about skipped parts are suppressed",
			file->path);
}

void dat_file_free(struct dat_file *file)
{
	trace_free(&file->input.trace);
	close_fd(&file->fd);
	free(file->path);
	ZSTD_freeDCtx(file->zstd);
	buf_free(&file->packed);
	free(file->buffers.items);
	free(file->extents.items);
	free(file->top_cpus.items);
	dat_times_free(&file->times);
}

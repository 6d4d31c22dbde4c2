// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the header of a version 7 trace.dat. The file consists of sections, and
 * a chain of option sections gives their offsets.
 */
#include <stdio.h>

#include "format/dat/blocks.h"
#include "format/dat/constants.h"
#include "format/dat/options.h"
#include "format/dat/sections.h"
#include "format/dat/unlisted.h"
#include "util/log.h"

/**
 * struct sections - the sections that have been found so far
 * @file: the file
 * @blocks: the offset of each block's section, or 0, indexed by the option's id
 *          minus DAT_OPTION_HEADER_INFO
 * @buffers: the offsets of the sections of pages that an option has listed
 * @has_top: the top instance's pages have been found
 */
struct sections {
	struct dat_file *file;
	u64 blocks[DAT_NR_BLOCKS];
	VEC(u64) buffers;
	bool has_top;
};

struct dat_section dat_take_section(struct scanner *in)
{
	struct dat_section section = { take_number(in, sizeof(u16)) };

	section.is_compressed = take_number(in, sizeof(u16)) &
				DAT_SECTION_IS_COMPRESSED;
	section.title = take_number(in, sizeof(u32));
	section.size = take_number(in, sizeof(u64));
	return section;
}

/*
 * Reads a section's header, and limits @in to the section's content. Returns
 * true if the content is compressed.
 */
static bool enter_section(struct scanner *in, u32 id)
{
	struct dat_section section = dat_take_section(in);

	if (!in->fault && section.id != id) {
		in->offset -= DAT_SECTION_HEADER_SIZE;
		scan_reject(in, "the expected section is not at this offset");
	}
	in->end = in->offset + min_u64(section.size, in->end - in->offset);
	return section.is_compressed;
}

/*
 * Returns a scanner for the section's content. Compressed content is
 * decompressed into @plain, which must outlive the scanner.
 */
struct scanner dat_open_section(struct dat_file *file, u64 offset, u32 id,
				struct buf *plain)
{
	struct scanner in = scan_file(file, offset);

	if (!enter_section(&in, id))
		return in;
	take_compressed(&in, MAX_TEXT_SIZE, plain);
	if (!in.fault &&
	    (file->header_size += plain->size) > DAT_MAX_HEADER_SIZE)
		scan_reject(&in, "the texts are past the limit of 512 MiB");
	return in.fault ? in : scan_memory(file, plain, offset);
}

static int read_latency(struct dat_file *file, u64 offset)
{
	struct buf *text = &file->input.trace.texts[TEXT_LATENCY];
	struct scanner in = scan_file(file, offset);
	u32 count;

	if (!enter_section(&in, DAT_OPTION_BUFFER_TEXT)) {
		take_bytes(&in, in.end - in.offset, text);
		return scan_damage(&in);
	}
	for (count = take_number(&in, sizeof(u32));
	     count-- && scan_next_item(&in);)
		take_compressed(&in, MAX_TEXT_SIZE - text->size, text);
	return scan_damage(&in);
}

static void read_cpus(struct scanner *in, u32 instance, bool is_compressed)
{
	struct dat_extent extent = { instance, .is_compressed = is_compressed };
	u32 count;

	extent.page_size = dat_take_page_size(in);
	for (count = take_number(in, sizeof(u32)); count-- && !in->fault;) {
		extent.cpu = take_number(in, sizeof(u32));
		extent.offset = take_number(in, sizeof(u64));
		extent.size = take_number(in, sizeof(u64));
		dat_add_extent(in, extent);
	}
}

static int read_buffer(struct sections *found, u32 id, struct scanner *in)
{
	struct trace *trace = &found->file->input.trace;
	char name[DAT_MAX_NAME_SIZE], clock_name[DAT_MAX_NAME_SIZE];
	u64 offset = take_number(in, sizeof(u64));
	struct scanner section = scan_file(found->file, offset);
	bool is_compressed = enter_section(&section, id);
	struct trace_clock *clock;
	u32 instance = 0;

	take_name(in, name);
	take_name(in, clock_name);
	if (in->fault || section.fault)
		return scan_damage(in->fault ? in : &section);
	vec_push(&found->buffers, offset);
	if (id == DAT_OPTION_BUFFER_TEXT)
		return read_latency(found->file, offset);

	if (*name || found->has_top)
		instance = dat_add_instance(in, name);
	found->has_top |= !instance;
	clock = instance ? &trace->instances.items[instance - 1].clock :
			   &trace->clock;
	if (*clock_name && !in->fault)
		snprintf(clock->name, sizeof(clock->name), "%.*s",
			 (int)strcspn(clock_name, "\n"), clock_name);
	read_cpus(in, instance, is_compressed);
	return scan_damage(in);
}

static int take_option(struct sections *found, u32 id, struct buf *data,
		       u64 place)
{
	struct scanner in = scan_memory(found->file, data, place);

	if (id == DAT_OPTION_BUFFER || id == DAT_OPTION_BUFFER_TEXT)
		return read_buffer(found, id, &in);
	if (id - DAT_OPTION_HEADER_INFO < DAT_NR_BLOCKS &&
	    in.end == sizeof(u64))
		found->blocks[id - DAT_OPTION_HEADER_INFO] =
			take_number(&in, sizeof(u64));
	else if (id == DAT_OPTION_BTF_FILE || id == DAT_OPTION_MODULES_FILE)
		dat_skip(found->file,
			 "ringtap has no use for its %s, which is skipped",
			 id == DAT_OPTION_BTF_FILE ? "BTF" : "list of modules");
	/* Ignore a later TRACECLOCK option: each buffer names its own clock. */
	else if (id != DAT_OPTION_TRACECLOCK || !found->has_top)
		dat_apply_option(found->file, id, data, place);
	return 0;
}

/*
 * Reads the option section at @offset, and sets @offset to the next option
 * section, or to 0 after the last.
 */
static int read_options(struct sections *found, u64 *offset)
{
	struct buf plain __autobuf = {}, data __autobuf = {};
	struct scanner in = dat_open_section(found->file, *offset,
					     DAT_OPTION_DONE, &plain);

	*offset = 0;
	while (scan_next_item(&in)) {
		u64 place = scan_place(&in);
		u32 id = take_number(&in, sizeof(u16));

		if (id == DAT_OPTION_DONE) {
			take_number(&in, sizeof(u32));
			*offset = take_number(&in, sizeof(u64));
			break;
		}
		take_text(&in, sizeof(u32), &data);
		if (!in.fault && take_option(found, id, &data, place))
			return -1;
	}
	return scan_damage(&in);
}

static bool has_offset(const u64 *offsets, size_t count, u64 offset)
{
	while (count--)
		if (offsets[count] == offset)
			return true;
	return false;
}

static int read_chain(struct sections *found, u64 offset)
{
	u64 seen[2 * MAX_INSTANCES + 16];
	size_t count = 0;

	while (offset) {
		struct scanner in = scan_file(found->file, offset);

		if (count == ARRAY_SIZE(seen) ||
		    has_offset(seen, count, offset)) {
			scan_reject(&in, "the chain of options has no end");
			return scan_damage(&in);
		}
		seen[count++] = offset;
		if (read_options(found, &offset))
			return -1;
	}
	return 0;
}

static int add_unlisted(struct sections *found, struct scanner pages,
			bool is_compressed)
{
	struct dat_file *file = found->file;
	u32 instance;

	if (input_damage(
		    &file->input,
		    "%s is damaged at offset %llu: the table of CPUs for the events there is lost%s",
		    file->path, pages.offset,
		    file->input.options.salvage ?
			    ", so they are numbered as they come, which is wrong after a CPU that had no events; the clock and the instance are unknown" :
			    ""))
		return -1;
	instance = found->has_top ? dat_add_instance(&pages, "") : 0;
	found->has_top = true;
	dat_find_unlisted(&pages, instance, is_compressed);
	return 0;
}

/*
 * Finds sections by walking the file from its start. The options that list the
 * pages come after the pages, so a truncated file loses those options first.
 */
static int walk_sections(struct sections *found, struct scanner in)
{
	while (in.offset < in.end && scan_next_item(&in)) {
		u64 offset = in.offset;
		struct dat_section section = dat_take_section(&in);
		u32 block = section.id - DAT_OPTION_HEADER_INFO;
		struct scanner pages = in;

		if (in.fault)
			break;
		/* trace-cmd writes a section's size last, so it may be 0. */
		if (!section.size || section.size > in.end - in.offset)
			section.size = in.end - in.offset;
		in.offset += section.size;
		pages.end = in.offset;

		if (block < DAT_NR_BLOCKS && !found->blocks[block])
			found->blocks[block] = offset;
		if (section.id == DAT_OPTION_BUFFER &&
		    !has_offset(found->buffers.items, found->buffers.count,
				offset) &&
		    add_unlisted(found, pages, section.is_compressed))
			return -1;
	}
	return 0;
}

static int read_blocks(const struct sections *found)
{
	u32 i;

	if (!found->blocks[0])
		return fail(
			"%s cannot be read: it ends at offset %llu, and has no description of a page",
			found->file->path, found->file->size);
	for (i = 0; i < DAT_NR_BLOCKS; i++) {
		struct buf plain __autobuf = {};
		struct scanner in;

		if (!found->blocks[i])
			continue;
		in = dat_open_section(found->file, found->blocks[i],
				      DAT_OPTION_HEADER_INFO + i, &plain);
		if (!in.fault)
			dat_read_block(&in, DAT_OPTION_HEADER_INFO + i);
		if (i ? scan_damage(&in) : scan_fail(&in))
			return -1;
	}
	return 0;
}

static int read_compression(struct scanner *in)
{
	char name[DAT_MAX_NAME_SIZE], version[DAT_MAX_NAME_SIZE];
	struct dat_file *file = in->file;
	u64 place = in->offset;
	size_t i;

	take_name(in, name);
	take_name(in, version);
	if (scan_fail(in))
		return -1;
	for (i = DAT_PLAIN; i <= DAT_ZLIB; i++) {
		if (!streq(name, dat_compression_name(i)))
			continue;
		file->compression = i;
		file->input.variant = (struct write_options){
			.file_version = 7,
			.compression = i == DAT_PLAIN ? COMPRESSION_NONE :
				       i == DAT_ZSTD  ? COMPRESSION_ZSTD :
							COMPRESSION_ZLIB,
			.has_compression = true,
		};
		snprintf(file->input.format, sizeof(file->input.format),
			 "trace.dat version 7%s%s", i ? ", " : "",
			 i ? dat_compression_name(i) : "");
		return 0;
	}
	return fail(
		"%s cannot be read at offset %llu: it is compressed with '%s', but ringtap supports only zstd and zlib",
		file->path, place, name);
}

/* @in must be just after the page size in the file's header. */
int dat_sections_read(struct scanner *in)
{
	struct sections found = { in->file };
	int err = read_compression(in);
	u64 first = take_number(in, sizeof(u64));

	err = err ?: scan_fail(in) ?: read_chain(&found, first);
	if (!err && (in->file->input.nr_damaged || !found.buffers.count))
		err = walk_sections(&found, *in);
	err = err ?: read_blocks(&found);
	free(found.buffers.items);
	return err;
}

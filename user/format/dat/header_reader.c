// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the start of a trace.dat of either version, and the rest of a version 6
 * header. sections.c reads version 7.
 */

#include "format/dat/blocks.h"
#include "format/dat/constants.h"
#include "format/dat/header_reader.h"
#include "format/dat/options.h"
#include "format/dat/sections.h"
#include "util/log.h"

static void read_start(struct scanner *in)
{
	struct trace *trace = &in->file->input.trace;
	char magic[DAT_MAGIC_SIZE], version[DAT_MAX_NAME_SIZE];
	u32 order;

	take(in, magic, sizeof(magic));
	if (memcmp(magic, DAT_MAGIC, sizeof(magic)) != 0) {
		*in = scan_file(in->file, 0);
		scan_reject(in,
			    "it is neither a trace.dat nor a CTF directory");
	}
	take_name(in, version);
	if (!streq(version, "6") && !streq(version, "7"))
		scan_reject(in, "its version is neither 6 nor 7");
	in->file->version = version[0] - '0';

	order = take_number(in, 1);
	if (order > 1)
		scan_reject(in, "the byte order is neither big nor little");
	trace->is_foreign = order != RINGTAP_BIG_ENDIAN;
	in->file->is_foreign = trace->is_foreign;
	trace->long_size = take_number(in, 1);
	trace->page_size = dat_take_page_size(in);
}

static void add_buffer(struct dat_file *file, struct scanner *options,
		       const struct buf *data, u64 place)
{
	struct scanner in = scan_memory(file, data, place);
	u64 offset = take_number(&in, sizeof(u64));
	struct scanner table = scan_file(file, offset);
	char name[DAT_MAX_NAME_SIZE], mark[DAT_MARK_SIZE];

	take_name(&in, name);
	take(&table, mark, sizeof(mark));
	/*
	 * Accept a table past the end of the file here. It is reported later,
	 * as a truncated file.
	 */
	if (in.fault || in.offset != in.end || offset >> 48 ||
	    (!table.fault &&
	     memcmp(mark, DAT_MARK_OPTIONS, sizeof(mark)) != 0 &&
	     memcmp(mark, DAT_MARK_FLYRECORD, sizeof(mark)) != 0))
		dat_skip(
			file,
			"option %u at offset %llu does not point to an instance, and is skipped",
			DAT_OPTION_BUFFER, place);
	else if (dat_add_instance(options, name))
		vec_push(&file->buffers, offset);
}

/* Reads the options, if there are any, and stores the next mark in @mark. */
static void read_options(struct scanner *in, bool is_top,
			 char mark[DAT_MARK_SIZE])
{
	struct buf data __autobuf = {};

	take(in, mark, DAT_MARK_SIZE);
	if (memcmp(mark, DAT_MARK_OPTIONS, DAT_MARK_SIZE) != 0)
		return;
	while (scan_next_item(in)) {
		u64 place = in->offset;
		u32 id = take_number(in, sizeof(u16));

		if (id == DAT_OPTION_DONE)
			break;
		take_text(in, sizeof(u32), &data);
		if (in->fault || (!is_top && id != DAT_OPTION_CPUCOUNT))
			continue;
		if (id == DAT_OPTION_BUFFER)
			add_buffer(in->file, in, &data, place);
		else
			dat_apply_option(in->file, id, &data, place);
	}
	take(in, mark, DAT_MARK_SIZE);
}

static void read_cpu_table(struct scanner *in, u32 instance)
{
	struct trace *trace = &in->file->input.trace;
	struct dat_extent extent = { instance, .page_size = trace->page_size };
	struct buf clocks __autobuf = {};
	struct scanner rest;

	for (; extent.cpu < trace->nr_cpus && !in->fault; extent.cpu++) {
		extent.offset = take_number(in, sizeof(u64));
		extent.size = take_number(in, sizeof(u64));
		dat_add_extent(in, extent);
	}

	/*
	 * Some versions of trace-cmd announce the clock but do not write it, so
	 * read it with a copy of the scanner and ignore a fault.
	 */
	rest = *in;
	rest.end = min_u64(rest.end, rest.offset + 4 * KIB);
	if (in->file->has_clock)
		take_text(&rest, sizeof(u64), &clocks);
	dat_take_clock(instance ? &trace->instances.items[instance - 1].clock :
				  &trace->clock,
		       buf_text(&clocks));
}

static void read_buffer(struct scanner *in, u32 instance)
{
	char mark[DAT_MARK_SIZE];

	read_options(in, !instance, mark);
	if (!instance && !memcmp(mark, DAT_MARK_LATENCY, sizeof(mark))) {
		take_bytes(in, in->end - in->offset,
			   &in->file->input.trace.texts[TEXT_LATENCY]);
		return;
	}
	if (memcmp(mark, DAT_MARK_FLYRECORD, sizeof(mark)) != 0)
		scan_reject(in, "the table of CPUs is missing");
	read_cpu_table(in, instance);
}

static int read_version_6(struct scanner *in)
{
	struct dat_file *file = in->file;
	struct trace *trace = &file->input.trace;
	u32 id, nr_cpus;
	size_t i;

	strcpy(file->input.format, "trace.dat version 6");
	for (id = DAT_OPTION_HEADER_INFO; id <= DAT_OPTION_CMDLINES; id++)
		dat_read_block(in, id);
	trace->nr_cpus = take_number(in, sizeof(u32));
	if (trace->nr_cpus > MAX_CPUS)
		scan_reject(in, "it is past the limit of 8192 CPUs");
	read_buffer(in, 0);
	if (scan_fail(in))
		return -1;

	nr_cpus = trace->nr_cpus;
	for (i = 0; i < file->buffers.count; i++) {
		struct scanner table = scan_file(file, file->buffers.items[i]);

		trace->instances.items[i].clock = trace->clock;
		read_buffer(&table, i + 1);
		trace->nr_cpus = nr_cpus;
		if (scan_damage(&table))
			return -1;
	}
	return 0;
}

/*
 * Truncates the extents to the size of the file, and rejects a file whose
 * extents would take too much time or memory to read.
 */
static int check_extents(struct dat_file *file)
{
	struct trace *trace = &file->input.trace;
	u64 total = 0, memory = 0;
	struct dat_extent *extent;

	vec_for_each(extent, &file->extents) {
		u64 left = file->size - min_u64(extent->offset, file->size);

		if (extent->size > left &&
		    input_damage(
			    &file->input,
			    "%s is cut short at offset %llu: CPU %u has %llu bytes from offset %llu on",
			    file->path, file->size, extent->cpu, extent->size,
			    extent->offset))
			return -1;
		extent->is_truncated |= extent->size > left;
		extent->size = min_u64(extent->size, left);
		total += extent->size;
		memory += 6ull * extent->page_size + 128 * KIB;
		trace->nr_cpus = max_u64(trace->nr_cpus, extent->cpu + 1);
		trace->page_size = max_u64(trace->page_size, extent->page_size);

		if (total > 2 * file->size)
			return fail(
				"%s is damaged at offset %llu: several CPUs claim the same pages",
				file->path, extent->offset);
		if (memory > 2 * DAT_MAX_BUFFERED)
			return fail(
				"%s has so many CPUs and such large pages that it is past the limit of 2 GiB for buffers",
				file->path);
	}
	return 0;
}

int dat_header_read(struct dat_file *file)
{
	struct scanner in = scan_file(file, 0);

	read_start(&in);
	if (scan_fail(&in) ||
	    (file->version == 6 ? read_version_6(&in) : dat_sections_read(&in)))
		return -1;
	dat_finish_clocks(file);
	trace_complete_page_header(&file->input.trace);
	return check_extents(file);
}

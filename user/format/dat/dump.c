// SPDX-License-Identifier: GPL-2.0-only
/* The reader has checked the file, and has kept too little of its layout for this. */
#include "format/dat/dump.h"
#include "format/dat/sections.h"

struct block_place {
	u32 id;
	u64 offset;
};

/**
 * struct dump - one description
 * @file: the file
 * @parts: the bits of &enum dump_part that are wanted
 * @out: receives the text
 * @titles: the strings that name the sections of version 7
 * @blocks: the sections that its options point to
 * @nr_options: the options so far
 */
struct dump {
	struct dat_file *file;
	u32 parts;
	struct buf *out;
	struct buf titles;
	VEC(struct block_place) blocks;
	u32 nr_options;
};

/* Adds the text if any of @parts is wanted. */
static __printf(3, 4) void say(struct dump *dump, u32 parts, const char *format,
			       ...)
{
	char *text __autofree = NULL;
	va_list args;

	if (!(dump->parts & parts))
		return;
	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	buf_puts(dump->out, text);
}

/* @label is NULL for a text that has no line in the summary. */
static void dump_text(struct dump *dump, struct scanner *in, size_t length_size,
		      u32 part, const char *label)
{
	struct buf text __autobuf = {};

	take_text(in, length_size, &text);
	if (label)
		say(dump, DUMP_SUMMARY | part, "\t[%s, %zu bytes]\n", label,
		    text.size);
	say(dump, part, "%s\n", buf_text(&text));
}

static void dump_formats(struct dump *dump, struct scanner *in, u32 count,
			 u32 part)
{
	while (count-- && !in->fault)
		dump_text(dump, in, sizeof(u64), part, NULL);
}

static void dump_systems(struct dump *dump, struct scanner *in)
{
	u32 nr_systems = take_number(in, sizeof(u32)), count;
	char name[DAT_MAX_NAME_SIZE];

	say(dump, DUMP_SUMMARY | DUMP_SYSTEMS | DUMP_EVENTS,
	    "\t[Events format, %u systems]\n", nr_systems);
	while (nr_systems-- && !in->fault) {
		take_name(in, name);
		count = take_number(in, sizeof(u32));
		say(dump, DUMP_SYSTEMS, "\t\t%s %u [system, events]\n", name,
		    count);
		dump_formats(dump, in, count, DUMP_EVENTS);
	}
}

static void dump_block(struct dump *dump, struct scanner *in, u32 id)
{
	char name[DAT_MAX_NAME_SIZE];
	u32 count;

	switch (id) {
	case DAT_OPTION_HEADER_INFO:
		take_name(in, name);
		dump_text(dump, in, sizeof(u64), DUMP_HEAD_PAGE, "Header page");
		take_name(in, name);
		dump_text(dump, in, sizeof(u64), DUMP_HEAD_EVENT,
			  "Header event");
		break;
	case DAT_OPTION_FTRACE_EVENTS:
		count = take_number(in, sizeof(u32));
		say(dump, DUMP_SUMMARY | DUMP_FTRACE_EVENTS,
		    "\t[Ftrace format, %u events]\n", count);
		dump_formats(dump, in, count, DUMP_FTRACE_EVENTS);
		break;
	case DAT_OPTION_EVENT_FORMATS:
		dump_systems(dump, in);
		break;
	case DAT_OPTION_KALLSYMS:
		dump_text(dump, in, sizeof(u32), DUMP_KALLSYMS, "Kallsyms");
		break;
	case DAT_OPTION_PRINTK:
		dump_text(dump, in, sizeof(u32), DUMP_PRINTK, "Trace printk");
		break;
	default:
		dump_text(dump, in, sizeof(u64), DUMP_CMDLINES,
			  "Saved command lines");
	}
}

static void dump_section_head(struct dump *dump, u64 offset, u32 parts)
{
	struct scanner in = scan_file(dump->file, offset);
	struct dat_section section = dat_take_section(&in);

	say(dump, parts,
	    "\t[Section %u @ %llu: \"%s\", flags 0x%X, %llu bytes]\n",
	    section.id, offset,
	    section.title < dump->titles.size ?
		    dump->titles.data + section.title :
		    "Unknown",
	    section.is_compressed, section.size);
}

static void dump_cpus(struct dump *dump, struct scanner *in, const char *name,
		      const char *clock)
{
	u32 page_size = take_number(in, sizeof(u32));
	u32 count = take_number(in, sizeof(u32)), i;
	u64 total = 0;

	say(dump, DUMP_FLYRECORD, "%u [Page size, bytes]\n%u [CPUs]:\n",
	    page_size, count);
	for (i = 0; i < count && !in->fault; i++) {
		u32 cpu = take_number(in, sizeof(u32));
		u64 offset = take_number(in, sizeof(u64));
		u64 size = take_number(in, sizeof(u64));

		say(dump, DUMP_FLYRECORD,
		    "   %u %llu\t%llu\t[id, data offset and size]\n", cpu,
		    offset, size);
		total += size;
	}
	say(dump, DUMP_SUMMARY,
	    "\t[buffer \"%s\", \"%s\" clock, %u page size, %u cpus, %llu bytes flyrecord data]\n",
	    name, clock, page_size, count, total);
}

static void dump_buffer(struct dump *dump, struct scanner *in, u32 id)
{
	char name[DAT_MAX_NAME_SIZE], clock[DAT_MAX_NAME_SIZE];
	u64 offset = take_number(in, sizeof(u64));

	take_name(in, name);
	if (dump->file->version == 7)
		dump_section_head(dump, offset, DUMP_FLYRECORD);
	say(dump, DUMP_FLYRECORD,
	    "\t\t[Option BUFFER, %llu bytes]\n%llu [offset]\n\"%s\" [name]\n",
	    in->end, offset, name);
	if (dump->file->version == 6)
		return;
	take_name(in, clock);
	say(dump, DUMP_FLYRECORD, "\"%s\" [clock]\n", clock);
	if (id == DAT_OPTION_BUFFER)
		dump_cpus(dump, in, name, clock);
	else
		say(dump, DUMP_SUMMARY,
		    "\t[buffer \"%s\", \"%s\" clock, latency data]\n", name,
		    clock);
}

/* Reads a list of options. Returns the offset of the next list, or 0. */
static u64 dump_options(struct dump *dump, struct scanner *in)
{
	struct buf data __autobuf = {};

	while (scan_next_item(in)) {
		u32 id = take_number(in, sizeof(u16));
		struct scanner option;

		if (id == DAT_OPTION_DONE && dump->file->version == 6)
			break;
		take_text(in, sizeof(u32), &data);
		option = scan_memory(dump->file, &data, scan_place(in));
		dump->nr_options++;
		if (id == DAT_OPTION_DONE)
			return take_number(&option, sizeof(u64));
		if (id == DAT_OPTION_BUFFER || id == DAT_OPTION_BUFFER_TEXT)
			dump_buffer(dump, &option, id);
		else if (id - DAT_OPTION_HEADER_INFO < DAT_NR_BLOCKS)
			vec_push(&dump->blocks,
				 (struct block_place){
					 id,
					 take_number(&option, sizeof(u64)) });
	}
	return 0;
}

static void dump_cpu_table(struct dump *dump, struct scanner *in, u32 nr_cpus)
{
	struct buf clocks __autobuf = {};
	struct scanner rest;
	u32 cpu;

	say(dump, DUMP_SUMMARY | DUMP_FLYRECORD,
	    "\t[Flyrecord tracing data]\n");
	for (cpu = 0; cpu < nr_cpus && !in->fault; cpu++) {
		u64 offset = take_number(in, sizeof(u64));

		say(dump, DUMP_FLYRECORD,
		    "\t %10.0llu %10.0llu\t[offset, size of cpu %u]\n", offset,
		    take_number(in, sizeof(u64)), cpu);
	}
	/* A file may announce the clock and not have it, which is no fault. */
	rest = *in;
	if (dump->file->has_clock)
		take_text(&rest, sizeof(u64), &clocks);
	say(dump, DUMP_SUMMARY, "\t[Tracing clock]\n\t\t%s\n",
	    dump->file->has_clock ? buf_text(&clocks) :
				    " No tracing clock saved in the file");
}

static int dump_version_6(struct dump *dump, struct scanner *in)
{
	char mark[DAT_MARK_SIZE];
	u32 id, nr_cpus;

	for (id = DAT_OPTION_HEADER_INFO; id <= DAT_OPTION_CMDLINES; id++)
		dump_block(dump, in, id);
	nr_cpus = take_number(in, sizeof(u32));
	say(dump, DUMP_SUMMARY, "\t%u [CPUs with tracing data]\n", nr_cpus);
	take(in, mark, sizeof(mark));
	if (!memcmp(mark, DAT_MARK_OPTIONS, sizeof(mark))) {
		dump_options(dump, in);
		say(dump, DUMP_SUMMARY, "\t[%u options]\n", dump->nr_options);
		take(in, mark, sizeof(mark));
	}
	if (memcmp(mark, DAT_MARK_LATENCY, sizeof(mark)) != 0)
		dump_cpu_table(dump, in, nr_cpus);
	else
		say(dump, DUMP_SUMMARY, "\t[Latency tracing data]\n");
	return scan_fail(in);
}

/* Collects the titles, and returns the number of sections. */
static u32 find_titles(struct dump *dump, struct scanner in)
{
	u32 count = 0;

	while (in.end - in.offset >= DAT_SECTION_HEADER_SIZE &&
	       scan_next_item(&in)) {
		u64 offset = in.offset;
		struct dat_section section = dat_take_section(&in);
		struct buf plain __autobuf = {};
		struct scanner strings;

		count++;
		in.offset += min_u64(section.size, in.end - in.offset);
		if (section.id != DAT_OPTION_STRINGS)
			continue;
		strings = dat_open_section(dump->file, offset, section.id,
					   &plain);
		while (strings.offset < strings.end && !strings.fault &&
		       dump->titles.size < MAX_FORMAT_SIZE) {
			buf_resize(&dump->titles, dump->titles.size + 1);
			take(&strings,
			     dump->titles.data + dump->titles.size - 1, 1);
		}
	}
	return count;
}

static int dump_version_7(struct dump *dump, struct scanner *in)
{
	static const u32 parts_of_blocks[DAT_NR_BLOCKS] = {
		DUMP_HEAD_PAGE | DUMP_HEAD_EVENT,
		DUMP_FTRACE_EVENTS,
		DUMP_SYSTEMS | DUMP_EVENTS,
		DUMP_KALLSYMS,
		DUMP_PRINTK,
		DUMP_CMDLINES
	};
	char name[DAT_MAX_NAME_SIZE], version[DAT_MAX_NAME_SIZE];
	u32 nr_sections;
	u64 offset;
	int err = 0;

	take_name(in, name);
	take_name(in, version);
	say(dump, DUMP_SUMMARY,
	    "\t\t%s\t[Compression algorithm]\n\t\t%s\t[Compression version]\n",
	    name, version);
	offset = take_number(in, sizeof(u64));
	nr_sections = find_titles(dump, *in);
	while (offset && !err) {
		struct buf plain __autobuf = {};
		struct scanner options = dat_open_section(
			dump->file, offset, DAT_OPTION_DONE, &plain);

		offset = dump_options(dump, &options);
		err = scan_fail(&options);
	}
	say(dump, DUMP_SUMMARY, "\t[%u options]\n", dump->nr_options);

	/* trace-cmd lists the last section first. */
	while (dump->blocks.count && !err) {
		struct block_place place =
			dump->blocks.items[--dump->blocks.count];
		struct buf plain __autobuf = {};
		struct scanner block = dat_open_section(
			dump->file, place.offset, place.id, &plain);

		dump_section_head(
			dump, place.offset,
			parts_of_blocks[place.id - DAT_OPTION_HEADER_INFO]);
		dump_block(dump, &block, place.id);
		err = scan_fail(&block);
	}
	say(dump, DUMP_SUMMARY, "\t[%u sections]\n", nr_sections);
	return err;
}

/* @input is from dat_open(). @parts has bits of &enum dump_part. */
int dat_dump(struct input *input, u32 parts, struct buf *out)
{
	struct dat_file *file = container_of(input, struct dat_file, input);
	struct scanner in = scan_file(file, DAT_MAGIC_SIZE + sizeof("6"));
	struct dump dump = { file, parts, out };
	u32 is_big = take_number(&in, 1), long_size = take_number(&in, 1);
	u32 page_size = take_number(&in, sizeof(u32));
	int err;

	/* The limits count this pass anew. */
	file->nr_items = 0;
	file->header_size = 0;
	say(&dump, DUMP_SUMMARY,
	    "\n Tracing meta data in file %s:\n\t[Initial format]\n\t\t%u\t[Version]\n\t\t%u\t[%s endian]\n\t\t%u\t[Bytes in a long]\n\t\t%u\t[Page size, bytes]\n",
	    file->path, file->version, is_big, is_big ? "Big" : "Little",
	    long_size, page_size);
	err = file->version == 6 ? dump_version_6(&dump, &in) :
				   dump_version_7(&dump, &in);
	buf_free(&dump.titles);
	free(dump.blocks.items);
	return err;
}
